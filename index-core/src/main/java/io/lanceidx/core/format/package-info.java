/**
 * The byte layouts that lance-core has no call for, such as manifests, postings, deletion files and
 * receipts, and the checks that keep a damaged file from lance-core. Each parser checks its input
 * in full.
 */
@NullMarked
package io.lanceidx.core.format;

import org.jspecify.annotations.NullMarked;

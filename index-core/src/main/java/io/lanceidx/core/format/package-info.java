/**
 * Parsers of the byte layouts that lance-core has no call for: postings, deletion files and the
 * remap record. Each checks its input in full, and answers damage with a {@link
 * io.lanceidx.core.io.DamagedFileException}.
 */
@NullMarked
package io.lanceidx.core.format;

import org.jspecify.annotations.NullMarked;

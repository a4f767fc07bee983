/**
 * The door to lance-core: a few interfaces, and the plain records that pass through them. No class
 * of lance-core or of Arrow appears here, so no task ships one.
 */
@NullMarked
package io.lanceidx.core.storage;

import org.jspecify.annotations.NullMarked;

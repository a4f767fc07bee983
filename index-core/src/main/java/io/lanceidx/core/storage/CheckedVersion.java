package io.lanceidx.core.storage;

import io.lanceidx.core.format.ManifestFile;
import io.lanceidx.core.table.TableVersion;

/** A version that has been shown to come whole through a commit of lance-core's. */
public record CheckedVersion(TableVersion table, ManifestFile manifest, FileFormat format) {}

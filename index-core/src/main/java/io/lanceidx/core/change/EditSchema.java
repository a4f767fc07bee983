package io.lanceidx.core.change;

import io.lanceidx.core.storage.CheckedVersion;
import io.lanceidx.core.storage.FileFormat;
import io.lanceidx.core.storage.Operation;
import io.lanceidx.core.storage.SchemaEdit;
import io.lanceidx.core.table.TableLocation;
import io.lanceidx.core.table.TableVersion;

/** Adds, drops or renames columns, once every fragment has been shown to read as it should. */
public record EditSchema(TableVersion base, SchemaEdit edit) implements Change {
  @Override
  public TableLocation table() {
    return base.location();
  }

  @Override
  public Operation planOn(Head latest) {
    latest.requireNoMemWal();
    FileFormat format = latest.requireChangeable();
    if (!latest.manifest().hasFieldsOf(latest.earlier(base).manifest())) {
      throw latest.refusal("another writer has just changed its columns. Run the statement again");
    }
    return latest
        .engine()
        .storage()
        .rewrites()
        .edit(new CheckedVersion(latest.snapshot().table(), latest.manifest(), format), edit);
  }
}

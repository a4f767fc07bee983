"""pylance as the lifecycle test's other writer. It answers each line of JSON with one; OtherTool.java lists them."""

import json
import os
import sys

import lance
import pyarrow as pa

INDEX_TYPES = {"fts": "INVERTED"}


def rows(file):
    """A copy, since Lance needs decimals on a wider boundary than a file puts them."""
    table = pa.ipc.open_file(file).read_all()
    return table.take(list(range(len(table))))


def create(table, file, format, stable):
    lance.write_dataset(rows(file), table, data_storage_version=format, enable_stable_row_ids=stable)


def append(table, file):
    lance.write_dataset(rows(file), table, mode="append")


def upsert(table, file):
    lance.dataset(table).merge_insert("id").when_matched_update_all().when_not_matched_insert_all().execute(rows(file))


def delete(table, where):
    lance.dataset(table).delete(where)


def index(table, column, kind):
    if kind.startswith("ivf"):
        lance.dataset(table).create_index(column, kind.upper(), num_partitions=1, replace=True)
    else:
        lance.dataset(table).create_scalar_index(column, INDEX_TYPES.get(kind, kind.upper()), replace=True)


def optimize(table):
    lance.dataset(table).optimize.compact_files()
    lance.dataset(table).optimize.optimize_indices()


def tag(table, name):
    dataset = lance.dataset(table)
    dataset.tags.create(name, dataset.version)


def branch(table, name, where):
    """Through a relative path, which the branch's manifest then records."""
    os.chdir(os.path.dirname(table))
    lance.dataset(os.path.basename(table)).create_branch(name).delete(where)


def search(table, where=None, words=None, near=None):
    nearest = near and {"column": "vec", "q": near, "k": 5, "refine_factor": 100}
    found = lance.dataset(table).to_table(columns=["id"], filter=where, full_text_query=words, nearest=nearest)
    return found["id"].to_pylist()


def dump(table, columns, folder):
    for number, batch in enumerate(lance.dataset(table).to_batches(columns=columns)):
        with pa.ipc.new_file(f"{folder}/{number:05}.arrow", batch.schema) as file:
            file.write(batch)


def blobs(table, column, ids):
    dataset = lance.dataset(table)
    addresses = dataset.to_table(columns=["id"], with_row_id=True).to_pydict()
    row_ids = dict(zip(addresses["id"], addresses["_rowid"]))
    return [dataset.take_blobs(column, ids=[row_ids[id]])[0].readall().decode() for id in ids]


for line in sys.stdin:
    request = json.loads(line)
    try:
        reply = {"result": globals()[request.pop("do")](**request)}
    except BaseException as error:  # noqa: BLE001 - A Rust panic is no Exception.
        reply = {"error": repr(error)}
    print(json.dumps(reply), flush=True)

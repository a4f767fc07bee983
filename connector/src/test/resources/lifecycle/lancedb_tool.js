// LanceDB as the lifecycle test's other writer. It answers each line of JSON with one; OtherTool.java lists them.
// Rows go to its native layer as Arrow files, since JavaScript's Arrow lacks some of the types.
const fs = require("node:fs");
const path = require("node:path");
const readline = require("node:readline");
const { connect, Index } = require("@lancedb/lancedb");

const one = { numPartitions: 1 };
const INDEXES = {
  bitmap: Index.bitmap,
  btree: Index.btree,
  label_list: Index.labelList,
  fts: Index.fts,
  fm: Index.fm,
  ivf_flat: () => Index.ivfFlat(one),
  ivf_pq: () => Index.ivfPq({ ...one, numSubVectors: 2, numBits: 4 }),
  ivf_rq: () => Index.ivfRq(one),
  hnsw_pq: () => Index.hnswPq({ ...one, numSubVectors: 2 }),
  hnsw_sq: () => Index.hnswSq(one),
};

const database = (table) => connect(path.dirname(table));
const open = async (table) => (await database(table)).openTable(path.basename(table, ".lance"));

const commands = {
  async create({ table, file, format, stable }) {
    const settings = { new_table_data_storage_version: format, new_table_enable_stable_row_ids: String(stable) };
    await (await database(table)).inner.createTable(path.basename(table, ".lance"), fs.readFileSync(file), "create", [], settings);
  },
  async append({ table, file }) {
    await (await open(table)).inner.add(fs.readFileSync(file), "append");
  },
  async upsert({ table, file }) {
    await (await open(table)).inner.mergeInsert(["id"]).whenMatchedUpdateAll().whenNotMatchedInsertAll().execute(fs.readFileSync(file));
  },
  async delete({ table, where }) {
    await (await open(table)).delete(where);
  },
  async index({ table, column, kind }) {
    await (await open(table)).createIndex(column, { config: INDEXES[kind]() });
  },
  async optimize({ table }) {
    await (await open(table)).optimize();
  },
  async tag({ table, name }) {
    const opened = await open(table);
    await (await opened.tags()).create(name, await opened.version());
  },
  async branch({ table, name, where }) {
    const branches = await (await open(table)).branches();
    await (await branches.create(name)).delete(where);
  },
  async search({ table, where, words, near }) {
    const all = (await open(table)).query();
    const query = near
      ? all.nearestTo(near).column("vec").refineFactor(100).ef(1000).limit(5)
      : (words ? all.fullTextSearch(words) : all.where(where)).limit(1e6);
    return (await query.select(["id"]).toArray()).map((row) => Number(row.id));
  },
  async dump({ table, columns, folder }) {
    const query = (await open(table)).inner.query();
    query.selectColumns(columns);
    const batches = await query.execute();
    for (let number = 0, batch = await batches.next(); batch; number++, batch = await batches.next()) {
      fs.writeFileSync(`${folder}/${String(number).padStart(5, "0")}.arrow`, batch);
    }
  },
  async blobs({ table, column, ids }) {
    const opened = await open(table);
    if (!(await opened.blobColumns()).includes(column)) {
      return null;
    }
    const rows = await opened.query().select(["id"]).withRowId().toArray();
    const rowIds = new Map(rows.map((row) => [Number(row.id), row._rowid]));
    return (await opened.fetchBlobs(column, ids.map((id) => rowIds.get(id)))).map(String);
  },
};

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    const reply = await commands[request.do](request).then(
      (result) => ({ result: result ?? null }),
      (error) => ({ error: String(error) }),
    );
    console.log(JSON.stringify(reply));
  }
})();

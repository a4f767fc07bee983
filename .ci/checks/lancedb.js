// Usage: lancedb.js create|read FOLDER. LanceDB's side of catalog.py and week.py; it prints JSON.
const lancedb = require("@lancedb/lancedb");

async function create(db) {
  const rows = Array.from({ length: 300 }, (_, id) => ({ id, c: id % 3, text: `word${id % 3} and more`, vector: [id, 1] }));
  const table = await db.createTable("theirs", rows);
  await table.createIndex("c");
  await table.createIndex("text", { config: lancedb.Index.fts() });
  await table.createIndex("vector", { config: lancedb.Index.ivfFlat({ numPartitions: 1 }) });
  return {};
}

async function read(db) {
  const [ours, theirs] = [await db.openTable("ours"), await db.openTable("theirs")];
  let unindexed = 0;
  for (const index of await theirs.listIndices()) {
    unindexed += (await theirs.indexStats(index.name)).numUnindexedRows;
  }
  return {
    tables: await db.tableNames(),
    ours: await ours.countRows("c = 1"),
    theirs: await theirs.countRows("c = 1"),
    words: (await theirs.query().fullTextSearch("word1").limit(1000).toArray()).length,
    nearest: (await theirs.vectorSearch([1000, 1]).limit(1).toArray())[0].id,
    unindexed,
  };
}

const [command, folder] = process.argv.slice(2);
lancedb.connect(folder).then({ create, read }[command]).then((result) => console.log(JSON.stringify(result)));

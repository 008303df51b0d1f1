// Usage: node redis_test.js PORT. The server's token is "secret".
import assert from "node:assert/strict";
import { createClient } from "redis";

for (const RESP of [2, 3]) {
  const socket = { host: "127.0.0.1", port: Number(process.argv[2]), reconnectStrategy: false };
  const client = await createClient({ RESP, socket, password: "secret", database: RESP }).connect();

  assert.equal(await client.sAdd("s", ["a", "b", "a"]), 2);
  assert.deepEqual(await client.smIsMember("s", ["a", "c"]), [1, 0]);
  assert.deepEqual(await client.multi().sRem("s", "a").sCard("s").exec(), [1, 1]);

  await client.bf.reserve("b", 0.0001, 1000);
  assert.deepEqual(await client.bf.mAdd("b", ["x", "x"]), [true, false]);
  const added = await Promise.all(Array.from({ length: 100 }, (_, i) => client.bf.add("b", `item ${i}`)));
  assert.ok(added.every(Boolean));
  assert.equal((await client.bf.info("b"))["Number of items inserted"], 101);

  assert.deepEqual(await client.cf.insert("c", ["x", "x"]), [true, true]);
  assert.equal(await client.cf.del("c", "x"), true);
  assert.equal(await client.cf.count("c", "x"), 1);
  assert.equal((await client.cf.info("c"))["Number of items deleted"], 1);

  await assert.rejects(client.cf.add("b", "x"), /WRONGTYPE/);
  await client.close();
  console.log(`RESP${RESP} ok`);
}

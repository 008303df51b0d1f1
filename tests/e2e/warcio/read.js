// Reads WARC files with warcio and prints one line of JSON for each record.
//
//   node read.js FILE...            every record, in order
//   node read.js --at FOLDER        the record that each CDXJ line on standard input points to
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { WARCParser } from "warcio";

async function print(path, range) {
  const parser = new WARCParser(createReadStream(path, range));
  for await (const record of parser) {
    const payload = await record.readFully(false);
    const summary = {
      filename: basename(path),
      offset: parser.offset,
      warc: Object.fromEntries(record.warcHeaders.headers),
      status: record.httpHeaders?.statusCode,
      http: Object.fromEntries(record.httpHeaders?.headers ?? []),
      size: payload.length,
      digest: "sha256:" + createHash("sha256").update(payload).digest("hex"),
    };
    console.log(JSON.stringify(summary));
  }
}

const words = process.argv.slice(2);
if (words[0] === "--at") {
  for await (const line of createInterface({ input: process.stdin })) {
    const { filename, offset, length } = JSON.parse(line.slice(line.indexOf(" {")));
    const start = Number(offset);
    await print(join(words[1], filename), { start, end: start + Number(length) - 1 });
  }
} else {
  for (const path of words) await print(path);
}

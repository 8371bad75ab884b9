import assert from "node:assert/strict";
import { test } from "node:test";
import { parseSearch } from "../../../api/web/frame/search.js";
import { formatRoute, parseRoute } from "../../../api/web/route.js";
import {
  bytesPerSecond,
  commonPrefix,
  gbps,
  number,
  sentence,
  spaced,
} from "../../../api/web/ui/words.js";

test("any name survives the address", () => {
  const name = "MF0;a b+c&d=e#f?g%41/<é>:1";
  const route = {
    ...parseRoute("#/cabling"),
    node: name,
    fail: [name, "leaf-1:7"],
    at: "2025-03-03T10:00:00+02:00",
  };

  assert.deepEqual(parseRoute(new URL(formatRoute(route), "http://localhost/").hash), route);
});

test("addresses that people type are understood", () => {
  assert.equal(parseRoute("#/map?at=2025-03-03T10:00:00+02:00").at, "2025-03-03T10:00:00+02:00");
  assert.equal(formatRoute(parseRoute("#?node=node01&at=latest&port=")), "#/map?node=node01");
  assert.equal(formatRoute(parseRoute("#/nonsense?%")), "#/map");
});

test("what is not known is not written as zero", () => {
  assert.deepEqual([number(null), gbps(null), bytesPerSecond(undefined)], Array(3).fill("unknown"));
  assert.equal(number(0), "0");
});

test("rates get the unit that suits them", () => {
  const rates = [gbps(2.5), gbps(800), gbps(12_800), bytesPerSecond(999.9), bytesPerSecond(24.9e9)];

  assert.deepEqual(
    rates.map((rate) => rate.replace("\u00a0", " ")),
    ["2.5 Gb/s", "800 Gb/s", "12.8 Tb/s", "1 kB/s", "24.9 GB/s"],
  );
});

test("identifiers read as words", () => {
  assert.deepEqual(["multiple_master_sms", "invalid_lid"].map(spaced), [
    "multiple master SMs",
    "invalid LID",
  ]);
});

test("a common prefix never splits a number or swallows a name", () => {
  assert.equal(commonPrefix(["spine-10", "spine-12"]), "spine-");
  assert.equal(commonPrefix(["sw", "sw2"]), "s");
  assert.equal(commonPrefix(["a", "b"]), "");
});

test("a message becomes a sentence without respelling a name", () => {
  assert.equal(sentence("there is no snapshot 9"), "There is no snapshot 9.");
  assert.equal(sentence("leaf-a1 has no cable on port 19"), "leaf-a1 has no cable on port 19.");
});

test("search takes what is pasted from findings, logs and dumps", () => {
  const guid = "0x0002c90300000171";
  for (const [text, wanted, port = null] of [
    ["Leaf-1 port\u00a05", "leaf-1", "5"],
    ["node01 mlx5_0:1", "node01 mlx5_0", "1"],
    ["LID 23", "23"],
    ["lid:23", "23"],
    ["lid-switch", "lid-switch"],
    ["fe80:0000:0000:0000:0002:c903:0000:0171", guid],
    ["fe80::2:c903:0:171", guid],
    ["S-0002c90300000171:7", guid, "7"],
  ]) {
    assert.deepEqual(parseSearch(text), { wanted, port }, text);
  }
});

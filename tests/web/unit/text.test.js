import assert from "node:assert/strict";
import { test } from "node:test";
import { formatRoute, parseRoute } from "../../../api/web/route.js";
import { bytesPerSecond, commonPrefix, gbps, number, spaced } from "../../../api/web/ui/words.js";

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

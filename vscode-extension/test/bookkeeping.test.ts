import assert from "node:assert/strict";
import { test } from "node:test";
import { bookkeepingIn } from "../src/bookkeeping";

const NAMES = ["op_callstack", "origin_id", "persistable", "place", "stop_gradient", "struct_name", "trainable"];
const CASES: [string, string[]][] = [
  ['{axis:1,stop_gradient:[true,false],struct_name:"/A]/"}', ["stop_gradient:[true,false],", 'struct_name:"/A]/"']],
  ['{op_callstack:["a[0]","b\\""],origin_id:(Int64)7,x:1}', ['op_callstack:["a[0]","b\\""],', "origin_id:(Int64)7,"]],
  ["{place:Place(undefined:0),shape:[2]}", ["place:Place(undefined:0),"]],
  ['{name:"persistable:[true]",trainable_statistics:false,is_trainable:true} // struct_name:"a"', []],
];

for (const [line, expected] of CASES) {
  void test(`finds the bookkeeping in ${line}`, () => {
    assert.deepEqual(
      bookkeepingIn(line, NAMES).map((columns) => line.slice(...columns)),
      expected,
    );
  });
}

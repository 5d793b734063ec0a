//! One random instruction at a time.

use super::body::Writer;
use super::{TYPES, VECTOR, one_in, pick};

const INTEGERS: [&str; 4] = ["i8", "i32", "i32", "i64"];

const ARITHMETIC: [&str; 12] =
    ["add", "add nsw", "sub", "sub", "mul", "and", "or", "xor", "shl", "lshr", "udiv", "srem"];

/// Each is an opcode, the type that it takes and the type that it gives.
const CASTS: [[&str; 3]; 12] = [
    ["zext", "i1", "i32"],
    ["zext", "i8", "i32"],
    ["zext", "i32", "i64"],
    ["sext", "i8", "i64"],
    ["sext", "i32", "i64"],
    ["trunc", "i64", "i32"],
    ["trunc", "i32", "i8"],
    ["ptrtoint", "ptr", "i64"],
    ["ptrtoint", "ptr", "i64"],
    ["inttoptr", "i64", "ptr"],
    ["sitofp", "i32", "double"],
    ["fptosi", "double", "i8"],
];

/// The result, the name and the parameters of some declared functions and intrinsics.
const LIBRARY: [(&str, &str, &[&str]); 10] = [
    ("void", "use", &["ptr"]),
    ("void", "warn", &["i32"]),
    ("i32", "peek", &["ptr"]),
    ("i32", "strcmp", &["ptr", "ptr"]),
    ("double", "sqrt", &["double"]),
    ("i32", "llvm.smax.i32", &["i32", "i32"]),
    ("i64", "llvm.ctpop.i64", &["i64"]),
    ("i1", "llvm.is.constant.i32", &["i32"]),
    ("i1", "llvm.expect.i1", &["i1", "i1"]),
    ("void", "llvm.assume", &["i1"]),
];

impl Writer<'_> {
    pub(super) fn instruction(&mut self) {
        let ty = pick(self.rng, &TYPES);
        let volatile = if one_in(self.rng, 15) { " volatile" } else { "" };
        let (ty, text) = match self.rng.u32(..20) {
            0..=2 => (ty, format!("load{volatile} {ty}, ptr {}", self.operand("ptr"))),
            3 => ("void", format!("store{volatile} {ty} {}, ptr {}", self.operand(ty), self.operand("ptr"))),
            4..=5 => ("ptr", self.address()),
            6..=8 => self.arithmetic(),
            9 => return drop(self.comparison()),
            10..=11 => {
                let [op, from, to] = pick(self.rng, &CASTS);
                (to, format!("{op} {from} {} to {to}", self.operand(from)))
            }
            12 => {
                (ty, format!("select i1 {}, {ty} {}, {ty} {}", self.operand("i1"), self.operand(ty), self.operand(ty)))
            }
            13 => self.rarity(),
            14..=15 => {
                let (result, name, params) = pick(self.rng, &LIBRARY);
                (result, format!("call {result} @{name}({})", self.arguments(params)))
            }
            _ => {
                let (result, call) = self.call();
                (result, format!("call {call}{}", self.weights(1)))
            }
        };
        if ty == "void" { self.line(text) } else { drop(self.define(ty, text)) }
    }

    /// Writes a comparison, and gives its name.
    pub(super) fn comparison(&mut self) -> String {
        let ty = pick(self.rng, &["i8", "i32", "i32", "i64", "ptr", "ptr", "double"]);
        let test = match ty {
            "double" => format!("fcmp {}", pick(self.rng, &["oeq", "ueq", "une", "olt", "uno"])),
            _ => format!("icmp {}", pick(self.rng, &["eq", "eq", "ne", "slt", "sgt", "ult"])),
        };
        let (left, right) = (self.operand(ty), if self.rng.bool() { self.constant(ty) } else { self.operand(ty) });
        self.define("i1", format!("{test} {ty} {left}, {right}"))
    }

    fn arithmetic(&mut self) -> (&'static str, String) {
        let (op, ty) = match self.rng.u32(..8) {
            0 => (pick(self.rng, &["fadd", "fmul", "fsub"]), "double"),
            1 => (pick(self.rng, &["add", "mul"]), VECTOR),
            _ => (pick(self.rng, &ARITHMETIC), pick(self.rng, &INTEGERS)),
        };
        let right = match op {
            "shl" | "lshr" | "udiv" | "srem" => self.rng.u32(1..8).to_string(),
            _ if self.rng.bool() => self.constant(ty),
            _ => self.operand(ty),
        };
        (ty, format!("{op} {ty} {}, {right}", self.operand(ty)))
    }

    fn address(&mut self) -> String {
        let flag = if one_in(self.rng, 4) { "" } else { " inbounds" };
        let (stepped, field) =
            pick(self.rng, &[("i8", ""), ("i32", ""), ("i64", ""), ("[3 x i64]", ""), ("%pair", ", i32 1")]);
        let index = if self.rng.bool() { self.constant("i64") } else { self.operand("i64") };
        format!("getelementptr{flag} {stepped}, ptr {}, i64 {index}{field}", self.operand("ptr"))
    }

    fn rarity(&mut self) -> (&'static str, String) {
        let (vector, number, lane) = (self.operand(VECTOR), self.operand("i32"), self.rng.u32(..4));
        match self.rng.u32(..20) {
            0..=3 => ("i32", format!("extractelement {VECTOR} {vector}, i32 {lane}")),
            4..=7 => (VECTOR, format!("insertelement {VECTOR} {vector}, i32 {number}, i32 {lane}")),
            8..=10 => ("i32", format!("freeze i32 {number}")),
            11 => ("ptr", format!("alloca i8, i32 {number}")),
            12..=15 => (
                "void",
                format!("call void @llvm.memcpy.p0.p0.i64({}, i1 false)", self.arguments(&["ptr", "ptr", "i64"])),
            ),
            _ => {
                let pair = self.define("%pair", format!("insertvalue %pair zeroinitializer, i32 {number}, 0"));
                ("i32", format!("extractvalue %pair {pair}, 0"))
            }
        }
    }

    /// The result and the text of a call: mostly to an earlier function, so that few modules are one big cycle.
    pub(super) fn call(&mut self) -> (&'static str, String) {
        let signatures = &self.plan.signatures;
        let bound = if one_in(self.rng, 25) { signatures.len() } else { self.function };
        if bound == 0 {
            return ("void", format!("void @use({})", self.arguments(&["ptr"])));
        }
        let index = self.rng.usize(..bound);
        // A pointer is called as if it were `@f0`, which it sometimes turns out to be.
        let (signature, callee) = if one_in(self.rng, 8) {
            (&signatures[0], self.operand("ptr"))
        } else {
            (&signatures[index], format!("@f{index}"))
        };
        (signature.result, format!("{} {callee}({})", signature.result, self.arguments(&signature.params)))
    }

    fn arguments(&mut self, types: &[&str]) -> String {
        let arguments: Vec<_> = types.iter().map(|ty| format!("{ty} {}", self.operand(ty))).collect();
        arguments.join(", ")
    }
}

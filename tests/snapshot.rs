//! The example of `docs/snapshots.md`. `cargo xtask package` also runs it in a crate of its own.

#[test]
fn the_getter_is_inlined() {
    let ir = "
        define i32 @_ZN5Lexer4peekEv(ptr %this) {
          %next = load i32, ptr %this
          ret i32 %next
        }
        define i32 @parse(ptr %lexer) {
          %next = call i32 @_ZN5Lexer4peekEv(ptr %lexer)
          ret i32 %next
        }";
    let remarks = optsim::remarks(ir, ["-passes=inline"]).unwrap();
    insta::assert_snapshot!(remarks, @"parse: inline: 'Lexer::peek' inlined into 'parse' with (cost=-30, threshold=337)");
}

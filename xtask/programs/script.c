/* One large C module: a JavaScript engine, with huge switches, static functions and setjmp. Needs duktape-dev. */
#include "/usr/share/duktape/duktape.c"

static const char script[] =
    "function steps(n) { return n === 1 ? 0 : 1 + steps(n % 2 ? 3 * n + 1 : n / 2); }\n"
    "var table = [], errors = [];\n"
    "for (var n = 1; n <= 300; n++) table.push({start: n, steps: steps(n), label: 'n=' + n.toString(16)});\n"
    "table.sort(function (a, b) { return b.steps - a.steps || a.start - b.start; });\n"
    "var saved = JSON.stringify(table);\n"
    "['[1,', 'null'].forEach(function (text) { try { JSON.parse(text).x; } catch (e) { errors.push(e.name); } });\n"
    "[JSON.parse(saved)[0].start, saved.match(/n=[a-f]\\w*/g).length, twice(21), errors].join(' ');\n";

static duk_ret_t twice(duk_context *engine) {
  duk_push_int(engine, 2 * duk_require_int(engine, 0));
  return 1;
}

int main(void) {
  duk_context *engine = duk_create_heap_default();
  duk_push_c_function(engine, twice, 1);
  duk_put_global_string(engine, "twice");
  int status = duk_peval_string(engine, script);
  puts(duk_safe_to_string(engine, -1));
  duk_destroy_heap(engine);
  return status;
}

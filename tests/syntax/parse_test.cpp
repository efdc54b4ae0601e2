#include "analyzer/syntax/parse.h"

#include <catch2/catch.hpp>

#include "analyzer/syntax/limits.h"
#include "analyzer/syntax/print.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::syntax {
namespace {

using Catch::Contains;

struct Parsed {
  explicit Parsed(std::string text) : file("/a.py", std::move(text)), tree(parse(file)) {}

  SourceFile file;
  std::unique_ptr<Tree> tree;
};

/// The printed tree, or "line:column: message".
std::string outcome(std::string text, ast::Spans spans = ast::Spans::Hidden) {
  const Parsed parsed(std::move(text));
  const auto& error = parsed.tree->error;
  if (!error) return ast::print(parsed.tree->body, spans);
  const Position place = parsed.file.position(error->span.begin);
  return std::to_string(place.line) + ":" + std::to_string(place.column) + ": " + error->message;
}

std::string expression(std::string text) {
  const auto fragment = parse_fragment(std::move(text), {});
  return fragment->expression ? ast::print(*fragment->expression) : "invalid";
}

std::string repeated(std::string_view text, size_t count) {
  std::string result;
  for (size_t index = 0; index < count; ++index) result += text;
  return result;
}

std::string nested_blocks(size_t depth) {
  std::string text;
  for (size_t level = 0; level < depth; ++level) text += std::string(level, ' ') + "if a:\n";
  return text + std::string(depth, ' ') + "'text'\n";
}

using Cases = std::initializer_list<std::pair<const char*, const char*>>;

TEST_CASE("expressions take Python's shape where the grammar's differs") {
  for (const auto& [source, tree] : Cases{
           {"[*a.b]", "(list [(star (. a b))])"},
           {"[*f(x)]", "(list [(star (call f [x] []))])"},
           {"[*a + b]", "(list [(star (+ a b))])"},
           {"a, *[b]", "(tuple [a (star (list [b]))])"},
           {"x[*(a, b)]", "(index x (tuple [(star (tuple [a b]))]))"},
           {"a ^ b & c", "(^ a (& b c))"},
           {"a & b ^ c", "(^ (& a b) c)"},
           {"await a ** b", "(** (await a) b)"},
           {"(x := a if b else c)", "(:= x (if-else b a c))"},
           {"-a ** b", "(- (** a b))"},
           {"a is not b not in c", "(compare [is not not in] [a b c])"},
           {"a and b and c", "(and (and a b) c)"},
           {"f().a.b[1:, ::2]",
            "(index (. (. (call f [] []) a) b) (tuple [(slice 1 _ _) (slice _ _ 2)]))"},
           {"f(a, k=1, *b, **c)", "(call f [a (star b)] [(= k 1) (= _ c)])"},
           {"{k: v for k in a if b if c for v in d}",
            "(dict-for k v [(for k a [b c]) (for v d [])])"},
           {"lambda a, /, *, b=1: a", "(lambda [(positional a _ _) (keyword b _ 1)] a)"},
       }) {
    CHECK(expression(source) == tree);
  }
}

TEST_CASE("literals have their values") {
  for (const auto& [source, tree] : Cases{
           {"0x_fF, 0o17, 0b11, 1_000, 00", "(tuple [255 15 3 1000 0])"},
           {"9223372036854775808", "(huge-int)"},
           {"1.5e1, .5, 2j, 1if a else 2",
            "(tuple [(float 15) (float 0.5) (complex) (if-else a 1 2)])"},
           {R"(r"\\" '\101\x42\u00e9\q')", R"("\x5c\x5cAB\xc3\xa9\x5cq")"},
           {R"(b'\xff\u')", R"(b"\xff\x5cu")"},
           {"'a\\\nb'", R"("ab")"},
           {"ﬁ", "fi"},
           {"'a' f'{{{x!s:>{w}}' 'b'", R"((f-string ["a{" (field x s [">" (field w _ [])]) "b"]))"},
           {"f'{x = }'", R"((f-string ["x = " (field x r [])]))"},
           {"f'{x:=5}'", R"((f-string [(field x _ ["=5"])]))"},
           {"f'{d['k']}'", R"((f-string [(field (index d "k") _ [])]))"},
           {"f''", "(f-string [])"},
       }) {
    CHECK(expression(source) == tree);
  }
}

TEST_CASE("statements take Python's shape where the grammar's differs") {
  for (const auto& [source, tree] : Cases{
           {"*(a, b), c = d", "(assign [(tuple [(star (tuple [a b])) c])] d)"},
           {"(a) = b = c,", "(assign [a b] (tuple [c]))"},
           {"type(x).y = 1", "(assign [(. (call type [x] []) y)] 1)"},
           {"type A[T = int] = T", "(type A T)"},
           {"print >>f, x", "(do (tuple [(>> print f) x]))"},
           {"match(x); case = ...\n", "(do (call match [x] []))\n(assign [case] ...)"},
           {"x: A[b][:] | C | D", "(annotate x (| (| (index (index A b) (slice _ _ _)) C) D) _)"},
           {"x ^= 1", "(update ^ x 1)"},
           {"with a if b else c as d: pass", "(with [(as (if-else b a c) d)] [(pass)])"},
           {"with (a as b,): pass", "(with [(as a b)] [(pass)])"},
           {"with (a, b): import c as d", "(with [(as a _) (as b _)] [(import [(as c d)])])"},
           {"with (a, b) as c: pass", "(with [(as (tuple [a b]) c)] [(pass)])"},
           {"try: a\nexcept* E as e: b", "(try [(do a)] [(except E e [(do b)])] [] [])"},
           {"if a: b\nelif c: d\nelse: e", "(if a [(do b)] [(if c [(do d)] [(do e)])])"},
           {"match a:\n case [*b] if c: d", "(match a [(case c [(do d)])])"},
           {"from __future__ import a", "(from __future__ [(as a _)])"},
           {"from ....a.b import *", "(from ....a.b [(as * _)])"},
           {"def f[T=int](*a: *T) -> T: ...", "(def f [] [(* a (star T) _)] T [(do ...)])"},
       }) {
    CHECK(outcome(source) == tree);
  }
}

TEST_CASE("layout follows Python's rules") {
  const std::string plain = outcome("if a:\n  x = (1 + 1)");
  CHECK(outcome("if a:\n  x = (1 +\n1)") == plain);
  CHECK(outcome("if a:\n  x = (1 +\n# c\n  1)") == plain);
  CHECK(outcome("\f\nif a: # c\n\n\tx = 1 \\\n+ 1\n  ") == plain);
  CHECK(outcome("class A:\n  @d\n# c\n  def f(): pass") ==
        "(class A [] [] [] [(def f [d] [] _ [(pass)])])");
  CHECK(outcome("if a:\n       \tif b:\n         c") == "(if a [(if b [(do c)] [])] [])");
  CHECK(outcome("# only a comment").empty());
}

TEST_CASE("spans are CPython's, and a header ends with its colon") {
  CHECK(outcome("(a) + b.c", ast::Spans::Shown) == "(do (+ a@1:2 (. b@6:7 c)@6:9)@0:9)@0:9");
  CHECK(outcome("*a, = b", ast::Spans::Shown) ==
        "(assign [(tuple [(star a@1:2)@0:2])@0:3] b@6:7)@0:7");

  const Parsed parsed("@d\ndef f(x: int):  # one\n  *a, b = yield\n  # two\n");
  const auto& function = parsed.tree->body[0]->to<ast::FunctionDef>();
  CHECK(function.header.text() == "def f(x: int):");
  CHECK(function.span.text() == "def f(x: int):  # one\n  *a, b = yield");
  CHECK(function.is_generator);
  REQUIRE(parsed.tree->comments.size() == 2);
  CHECK(parsed.tree->comments[1].text() == "# two");
}

TEST_CASE("invalid Python is refused at the place of the fault") {
  for (const auto& [source, error] : Cases{
           {"if a:\n    b\n  c", "3:3: the indentation matches no outer block"},
           {"a\n  b", "2:3: unexpected indent"},
           {"if a:\nb", "1:5: expected an indented block"},
           {"if a\n  b", "1:5: expected `:`"},
           {"if a:\n\tb\n        c", "3:9: the indentation mixes tabs"},
           {"x =\ny = 1", "1:4: unexpected end of line"},
           {"class A:\n  def f():\n    a = 1\n    b c\n    d", "4:7: unexpected `c`"},
           {"try: a\nb", "1:1: this `try` has no `except`"},
           {"f(a\nb = 1", "1:2: this `(` is never closed"},
           {"f(a]", "1:4: `]` does not match"},
           {"x = '''a", "1:5: this string is never closed"},
           {"x = 'a\n'", "1:5: this string is never closed"},
           {"x = “a”", "1:5: invalid character U+201C"},
           {"f(a, [b +, c])", "1:10: unexpected `,`"},
           {"print 'a'", "1:7: unexpected string"},
           {"import a import b", "1:10: unexpected `import`"},
           {"f(a=1, b)", "1:8: a positional argument cannot follow"},
           {"f(a=1, a=2)", "1:8: the keyword `a` is repeated"},
           {"def f(a=1, b): pass", "1:12: a parameter without a default"},
           {"a + *b", "1:5: unexpected `*`"},
           {"x := 1", "1:3: unexpected `:=`"},
           {"return", "1:1: `return` is outside a function"},
           {"for a in b:\n  def f(): break", "2:12: `break` is outside a loop"},
       }) {
    CHECK_THAT(outcome(source), Catch::StartsWith(error));
  }
}

TEST_CASE("what only the grammar accepts is refused") {
  for (const char* source : {"exec 'a'",
                             "`a`",
                             "a <> b",
                             "0777",
                             "1L",
                             "ur'a'",
                             "raise E, 'm'",
                             "def f((a, b)): pass",
                             "f(,)",
                             "[a,,]",
                             "{a: b, c}",
                             "{a, b: c}",
                             "[a: b]",
                             "(a=1)",
                             "a as b",
                             "a, b += 1",
                             "del f()",
                             "'a' b'b'",
                             "'\\x'",
                             "b'é'",
                             "f'{}'",
                             "f'}'",
                             "x = class",
                             "None = 1",
                             "a.b = c += 1",
                             "f(a.b=1)",
                             "def f(*): pass",
                             "import a,",
                             "from a import b.c",
                             "a or lambda: 1",
                             "[a for a in b, c]",
                             "with f(a as b): pass",
                             "try: a\nexcept* E: b\nexcept F: c",
                             "@d\nx = 1",
                             "else: pass"}) {
    CAPTURE(source);
    CHECK(Parsed(source).tree->error.has_value());
  }
}

TEST_CASE("a fragment is one expression, placed where it was found") {
  const SourceFile file("/a.py", "x: 'List[int]'");
  const Span place{&file, 3, 14};
  const auto fragment = parse_fragment(" List[\nint] ", place);
  REQUIRE(fragment->expression != nullptr);
  CHECK(fragment->expression->to<ast::Subscript>().index->span == place);
  for (const char* text : {"", "a = 1", "a; b", "a;", "a b", "if a:"}) {
    CHECK(expression(text) == "invalid");
  }
}

TEST_CASE("a walk goes in source order, and skips what it is told to") {
  const Parsed parsed("def f(p=a):\n  return b if c.d else [e for g in h]\nclass K: i");
  std::string names;
  ast::walk(parsed.tree->body,
            {[](const ast::Stmt& statement) { return !statement.is<ast::ClassDef>(); },
             [&](const ast::Expr& node) {
               const std::string name = ast::dotted_name(node);
               if (!name.empty()) names += name + " ";
               return name.empty();
             }});
  CHECK(names == "a b c.d e g h ");
}

TEST_CASE("code past a limit is refused as such") {
  for (const std::string& source :
       {repeated("(", 100'000) + repeated(")", 100'000), repeated("f'{", 300), nested_blocks(600),
        "a" + repeated("+a", 100'000), repeated("-", 100'000) + "a", "a" + repeated(".a", 100'000),
        "a()" + repeated(repeated(".a", 100) + "()", 100),
        "if a: b\n" + repeated("elif a: b\n", max_tree_depth), repeated("1,", max_piece_size),
        repeated("a\n", max_file_tokens)}) {
    CAPTURE(source.substr(0, 20));
    const Parsed parsed(source);
    REQUIRE(parsed.tree->error);
    CHECK(parsed.tree->error->is_over_limit);
  }
}

TEST_CASE("large valid code within the limits parses") {
  for (const std::string& source :
       {repeated("(", max_bracket_depth) + repeated(")", max_bracket_depth),
        nested_blocks(max_indent_depth - 1), "a" + repeated("+a", max_tree_depth - 10),
        "{" + repeated("1: f(2),", max_piece_size) + "}",
        "def f():\n  a\n" + repeated("  # a comment\n", 30'000) + "  b",
        "a" + repeated(" \\\n", 30'000) + "+ b"}) {
    CAPTURE(source.substr(0, 20));
    CHECK_FALSE(Parsed(source).tree->error);
  }
}

TEST_CASE("text that would keep the parser recovering is refused at its first fault") {
  CHECK(outcome(repeated("a $ ", 50'000)) == "1:3: invalid character `$`");
  CHECK(outcome(repeated("a ~ ", 40'000)) == "1:3: unexpected `~`");
  CHECK_THAT(outcome(std::string("a\0", 2)), Contains("null bytes"));
}

}  // namespace
}  // namespace scriptlint::syntax

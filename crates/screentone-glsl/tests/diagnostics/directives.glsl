// Malformed directives.
uniform float k;
uniform int m;
uniform sampler2D t;
{{case}}
void mainImage(out vec4 o, in vec2 p) { o++; }

--- no-default ---
//~ 4-17 error SYNTAX: the directive lacks the default
//~ hint: write `// @slider NAME MIN MAX DEFAULT [STEP]`
// @slider k 0 1

--- a-decimal-comma ---
//~ 18-21 error SYNTAX: the default must be a finite number, not `0,5`; write a decimal point, not a decimal comma
//~ hint: write `// @slider NAME MIN MAX DEFAULT [STEP]`
// @slider k 0 1 0,5

--- a-long-dash ---
//~ 14-16 error SYNTAX: the minimum must be a finite number, not `–1`; write a plain minus sign, not a long dash
//~ hint: write `// @slider NAME MIN MAX DEFAULT [STEP]`
// @slider k –1 1 0

--- an-infinite-bound ---
//~ 16-20 error SYNTAX: the maximum must be a finite number, not `1e99`
//~ hint: write `// @slider NAME MIN MAX DEFAULT [STEP]`
// @slider k 0 1e99 0

--- an-empty-range ---
//~ 16-17 error RANGE: the maximum 1 must be above the minimum 1
// @slider k 1 1 1

--- a-step-of-zero ---
//~ 20-21 error RANGE: the step must be above 0, not 0
// @slider k 0 1 0 0

--- a-word-too-many ---
//~ 23-27 error SYNTAX: unexpected `more` at the end of the directive
//~ hint: write `// @slider NAME MIN MAX DEFAULT [STEP]`
// @slider k 0 1 0 .1 more

--- no-name ---
//~ 12-13 error SYNTAX: `0` is not the name of a uniform
//~ hint: write `// @slider NAME MIN MAX DEFAULT [STEP]`
// @slider 0 1 0

--- two-for-one-uniform ---
// @slider k 0 1 0
//~ 12-13 error SYNTAX: `k` has two directives
// @slider k 0 1 0

--- a-choice-for-a-float ---
//~ 12-13 error TYPE: `k` is of type float, but this directive is for int
//~ hint: declare `uniform int k;`
// @select k 0 a b

--- a-default-past-the-options ---
//~ 14-15 error RANGE: the default index must be a whole number from 0 to 1, not 2
// @select m 2 a b

--- a-repeated-option ---
//~ 18-19 error SYNTAX: the option `a` is listed twice
// @select m 0 a a

--- no-options ---
//~ 4-15 error SYNTAX: the directive lacks an option
//~ hint: write `// @select NAME DEFAULT_INDEX OPTION…`
// @select m 0

--- a-negative-period ---
//~ 10-12 error RANGE: the number of seconds must be above 0, not -1
// @loop -1

--- a-curly-quote ---
//~ 11-12 error SYNTAX: the text starts with the curly quote “
//~ hint: write a straight quote, not a curly quote
// @sdf t “Hi”

--- an-unclosed-quote ---
//~ 11-16 error SYNTAX: the text has no closing quote
//~ hint: `\"` is a quote inside the text; write `\\` for a backslash
// @sdf t "Hi\"

--- several-words-with-no-quotes ---
//~ 17-22 error SYNTAX: unexpected `world` at the end of the directive
//~ hint: write `// @sdf NAME "TEXT" [SPREAD] [font=…] [box=WxH]`
//~ hint: put text of several words in double quotes
// @sdf t Hello world

--- a-spread-of-zero ---
//~ 16-17 error RANGE: the spread must be above 0, not 0
// @sdf t "Hi" 0

--- a-spread-for-a-glyph ---
//~ 18-19 error SYNTAX: unexpected `8` at the end of the directive
//~ hint: write `// @glyph NAME "TEXT" [font=…] [box=WxH]`
// @glyph t "Hi" 8

--- an-unknown-option ---
//~ 18-24 error SYNTAX: there is no option `colour`
//~ hint: write `// @tileset NAME "CHARS" [SPREAD] [font=…] [rows=top]`
// @tileset t ab colour=red

--- an-unknown-order ---
//~ 23-25 error SYNTAX: `rows` is `top` or `bottom`, not `up`
//~ hint: write `// @tileset NAME "CHARS" [SPREAD] [font=…] [rows=top]`
// @tileset t ab rows=up

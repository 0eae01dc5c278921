package markdown

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxGroups bounds the nesting of braces. Deeper ones are text.
const maxGroups = 20

var (
	// symbols are the commands that take no argument.
	symbols = func() map[string]string {
		table := map[string]string{
			"cdot": "·", "infty": "∞", "neq": "≠", "to": "→", "partial": "∂", "circ": "∘", "degree": "°", "ldots": "…", "cdots": "…", "dots": "…",
			"neg": "¬", "land": "∧", "lor": "∨", "implies": "⇒", "lvert": "|", "rvert": "|", "ast": "*", "mid": "|", "|": "‖",
			"quad": " ", "qquad": " ", ",": " ", ";": " ", ":": " ", " ": " ", "\n": " ", "!": "", `\`: "\n",
		}
		// HTML has these under the same names.
		for name := range strings.FieldsSeq(`alpha beta gamma delta epsilon varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau
			upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega times div pm mp le leq ge geq ne lt gt ll gg approx sim
			simeq equiv propto sum prod int nabla in notin subset subseteq cup cap emptyset forall rightarrow leftarrow Rightarrow Leftarrow
			leftrightarrow Leftrightarrow iff uparrow downarrow therefore lfloor rfloor lceil rceil langle rangle perp angle prime ell euro yen`) {
			table[name] = html.UnescapeString("&" + name + ";")
		}
		for name := range strings.FieldsSeq("sin cos tan log ln exp min max lim det gcd mod") {
			table[name] = name
		}
		for name := range strings.FieldsSeq("left right big Big bigl bigr Bigl Bigr displaystyle limits nonumber hline") {
			table[name] = ""
		}
		return table
	}()
	fonts     = strings.Fields("text textbf textit textrm texttt mathrm mathbf mathit mathbb mathcal mathsf boldsymbol operatorname boxed mbox")
	fractions = []string{"frac", "dfrac", "tfrac"}
	accents   = map[string]string{"bar": "\u0304", "overline": "\u0304", "hat": "\u0302", "tilde": "\u0303", "vec": "\u20D7"}

	commandStart = regexp.MustCompile(`(?s)^\\(?:[A-Za-z]+|.)`)
	// simple needs no parentheses as an operand: a number, a letter or a word.
	simple = regexp.MustCompile(`^(?:\p{Sc}?\d+(?:[.,]\d+)*|\pL\pM*|\pL{3,}|[^\pL\pN])$`)
)

func isCommand(name string) bool {
	_, isSymbol := symbols[name]
	return isSymbol || accents[name] != "" || slices.Contains(fonts, name) || slices.Contains(fractions, name) || name == "sqrt" || name == "begin"
}

// readable writes LaTeX as plain text. A command that it does not know stays as it was written.
func readable(source string) string {
	var lines []string
	for line := range strings.Lines((&latex{rest: source}).sequence(0)) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n")
}

func operand(text string) string {
	if text = strings.TrimSpace(text); simple.MatchString(text) {
		return text
	}
	return "(" + text + ")"
}

// latex reads a formula from left to right.
type latex struct {
	rest string
	// aligned is set once an environment has begun.
	aligned bool
	// inMatrix is set where an ampersand parts values, and does not merely align them.
	inMatrix bool
}

// term is a part of a formula. If a neighbour could be read as part of it, its guarded form is used.
type term struct {
	text, guarded string
	isFraction    bool
}

// sequence reads up to the end of the group.
func (l *latex) sequence(depth int) string {
	var terms []term
	for l.rest != "" && (depth == 0 || l.rest[0] != '}') {
		if t := l.term(depth); t.text != "" {
			terms = append(terms, t)
		}
	}
	l.rest = strings.TrimPrefix(l.rest, "}")
	var out strings.Builder
	last := ' ' // that is not a space
	for i, t := range terms {
		next := ' '
		if i+1 < len(terms) {
			next, _ = utf8.DecodeRuneInString(terms[i+1].text)
		}
		if t.guarded != "" && (isWord(next) || t.isFraction && (among(next, "^!(√") || among(last, "/÷"))) {
			t.text = t.guarded
		} else if t.isFraction && isWord(last) {
			out.WriteString(" ") // two and a half is not 21/2
		}
		out.WriteString(t.text)
		if t.text != " " {
			last, _ = utf8.DecodeLastRuneInString(t.text)
		}
	}
	return out.String()
}

func (l *latex) take(n int) (taken string) {
	taken, l.rest = l.rest[:n], l.rest[n:]
	return taken
}

func (l *latex) term(depth int) term {
	if depth < maxGroups && l.rest[0] == '\\' && len(l.rest) > 1 {
		return l.command(l.take(len(commandStart.FindString(l.rest)))[1:], depth+1)
	}
	_, size := utf8.DecodeRuneInString(l.rest)
	switch c := l.take(size); {
	case c == "&" && !l.aligned: // as in \text{R&D}
		return term{text: c}
	case c == "\n" || c == "&" && !l.inMatrix:
		return term{text: " "}
	case c == "&":
		return term{text: ", "}
	case depth >= maxGroups:
		return term{text: c}
	case c == "{":
		inside := l.sequence(depth + 1)
		if inside == "" || simple.MatchString(inside) {
			return term{text: inside}
		}
		return term{text: "{" + inside + "}"}
	case (c == "^" || c == "_") && (strings.HasPrefix(l.rest, "{") || strings.HasPrefix(l.rest, `\`)):
		raised := l.argument(depth + 1)
		if raised == "∘" {
			return term{text: "°"}
		}
		return term{text: c + operand(raised), guarded: c + "(" + raised + ")"}
	default:
		return term{text: c}
	}
}

func (l *latex) argument(depth int) string {
	if l.rest = strings.TrimLeft(l.rest, " \n"); l.rest == "" || l.rest[0] == '}' {
		return ""
	}
	if l.rest[0] != '{' {
		return l.term(depth).text
	}
	l.take(1)
	return l.sequence(depth)
}

func (l *latex) command(name string, depth int) term {
	if symbol, known := symbols[name]; known {
		if name == "left" || name == "right" {
			l.rest = strings.TrimPrefix(l.rest, ".")
		}
		if symbol == name && !strings.HasPrefix(l.rest, "(") && !strings.HasPrefix(l.rest, "_") && !strings.HasPrefix(l.rest, "^") {
			symbol += " " // a function, such as log
		}
		return term{text: symbol}
	}
	switch {
	case slices.Contains(fonts, name):
		return term{text: l.argument(depth)}
	case slices.Contains(fractions, name):
		text := operand(l.argument(depth)) + "/" + operand(l.argument(depth))
		return term{text: text, guarded: "(" + text + ")", isFraction: true}
	case name == "sqrt":
		if index, rest, closed := strings.Cut(l.rest, "]"); closed && strings.HasPrefix(index, "[") && simple.MatchString(index[1:]) {
			l.rest = rest
			return term{text: operand(l.argument(depth)) + "^(1/" + index[1:] + ")"}
		}
		if !strings.HasPrefix(l.rest, "[") {
			inside := l.argument(depth)
			return term{text: "√" + operand(inside), guarded: "√(" + inside + ")"}
		}
	case accents[name] != "":
		inside := l.argument(depth)
		if utf8.RuneCountInString(inside) == 1 {
			return term{text: inside + accents[name]}
		}
		return term{text: name + "(" + inside + ")"}
	case name == "begin" || name == "end":
		return term{text: l.environment(name == "begin", depth)}
	case len(name) == 1 && strings.Contains("%$#&_{}", name):
		return term{text: name}
	}
	var arguments strings.Builder
	for strings.HasPrefix(l.rest, "{") {
		arguments.WriteString("{" + l.argument(depth) + "}")
	}
	return term{text: `\` + name + arguments.String()}
}

func (l *latex) environment(begins bool, depth int) string {
	name := l.argument(depth)
	l.aligned = true
	if begins && name == "array" {
		l.argument(depth) // how its columns are aligned
	}
	isMatrix := strings.HasSuffix(name, "matrix")
	l.inMatrix = begins && (isMatrix || name == "cases")
	switch {
	case !isMatrix:
		return " "
	case name == "vmatrix":
		return "|"
	case begins:
		return "["
	}
	return "]"
}

package figures

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"deckhand/internal/lazy"
)

// typing follows what the model typed into variables and files, from which a later call could print it back.
type typing struct {
	// kept holds the text that went into each variable and file, by name.
	kept map[string][]string
}

const extensions = `\.(?:pdf|docx|pptx|xlsx|csv|md|txt|json|html|py|parquet)\b`

var (
	assignment = lazy.Regexp(`(?m)^([A-Za-z_]\w*) *=[^=]`)
	// Any other way into a variable: within a block or a line, by unpacking, by key, with a type, or by a method.
	change   = lazy.Regexp(`(?m)(?:^|[;:]) *\(?([A-Za-z_]\w*(?:, *\w+)*)\)?(?:(?:[.\[:][^=\n;(]*)? *[-+*/]?=[^=]|\.(?:append|extend|insert|update|add)\()`)
	name     = lazy.Regexp(`[\pL\d_-]+(?:\.[a-z]{2,7}\b)|\w+`)
	fileName = lazy.Regexp(`[\pL\d_-]+` + extensions)
	wildcard = lazy.Regexp(`[\pL\d_-]*\*[\pL\d_*-]*\.[a-z]{2,7}\b|/\*\s`)
	// A name that is made as the code runs, or taken from a folder's listing.
	madeName = lazy.Regexp(`(?:\}|\$\w+|%s|\+ *["'])[\pL\d_-]*(` + extensions + `)|\b(?:listdir|iterdir|scandir|os\.walk)\(`)
	writing  = lazy.Regexp(`(?m)^.*(?:\bsave_|\.save\(|\.to_[a-z]+\(|\.write|, *["']w|>>? *\S+\.[a-z]).*$`)
)

// follow takes the next call's arguments. It returns them as text, all of the model's text that its output could repeat, and the files that it writes.
func (t typing) follow(arguments string) (code string, reachable, written []string) {
	var fields map[string]any
	_ = json.Unmarshal([]byte(arguments), &fields) // a call whose arguments are no JSON has not run
	delete(fields, "timeout")
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		text, isText := fields[field].(string)
		if !isText {
			encoded, _ := json.Marshal(fields[field])
			text = string(encoded)
		}
		code += text + "\n"
	}
	written = filesWritten(code)
	if file, names := fields["path"].(string); names && (fields["content"] != nil || fields["new"] != nil) {
		written = []string{path.Base(file)}
	}
	// A statement reaches as far as the next assignment at the margin.
	starts := append(assignment().FindAllStringSubmatchIndex(code, -1), []int{len(code)})
	reachable = t.behind(code[:starts[0][0]], written)
	t.addToChanged(code[:starts[0][0]], reachable)
	for i, at := range starts[:len(starts)-1] {
		// Only its first line can mean the variable's old value.
		variable, statement := code[at[2]:at[3]], code[at[3]:starts[i+1][0]]
		first, rest, _ := strings.Cut(statement, "\n")
		t.kept[variable] = t.behind(first, written)
		t.kept[variable] = distinct(append(t.behind(rest, written), t.kept[variable]...))
		t.addToChanged(statement, t.kept[variable])
		reachable = append(reachable, t.kept[variable]...)
	}
	reachable = distinct(reachable)
	for _, file := range written {
		t.kept[file] = distinct(append(slices.Clone(reachable), t.kept[file]...))
	}
	return code, reachable, written
}

// addToChanged adds texts to each variable that some code changes. What they held stays, since the code may not have replaced it.
func (t typing) addToChanged(code string, texts []string) {
	for _, match := range change().FindAllStringSubmatch(code, -1) {
		for _, variable := range name().FindAllString(match[1], -1) {
			t.kept[variable] = distinct(slices.Concat(t.kept[variable], texts))
		}
	}
}

// behind returns some code, with what was typed into the variables and files that it reads.
func (t typing) behind(code string, written []string) []string {
	texts := []string{code}
	for _, word := range name().FindAllString(code, -1) {
		if variable, _, _ := strings.Cut(word, "."); !slices.Contains(written, word) {
			texts = append(append(texts, t.kept[word]...), t.kept[variable]...)
			texts = append(texts, t.kept["*"+path.Ext(word)]...)
			if markdownOf(word) != "" { // a report is named after its draft
				texts = append(texts, t.kept[variable+".md"]...)
			}
		}
	}
	for _, pattern := range patternsIn(code) {
		for file, typed := range t.kept {
			if matches, _ := path.Match(pattern, file); matches && strings.Contains(file, ".") && !slices.Contains(written, file) {
				texts = append(texts, typed...)
			}
		}
	}
	return distinct(texts)
}

// patternsIn returns a pattern for each file that some code does not name in full.
func patternsIn(code string) (patterns []string) {
	for _, pattern := range wildcard().FindAllString(code, -1) {
		patterns = append(patterns, strings.Trim(pattern, "/ \t\n"))
	}
	for _, match := range madeName().FindAllStringSubmatch(code, -1) {
		patterns = append(patterns, "*"+match[1])
	}
	return patterns
}

// distinct keeps each text that has a digit, once.
func distinct(texts []string) []string {
	texts = slices.DeleteFunc(texts, func(text string) bool { return !strings.ContainsAny(text, "0123456789") })
	slices.Sort(texts)
	return slices.Compact(texts)
}

func filesWritten(code string) (names []string) {
	for _, line := range writing().FindAllString(code, -1) {
		names = append(names, fileName().FindAllString(line, -1)...)
		for _, match := range madeName().FindAllStringSubmatch(line, -1) {
			if match[1] != "" {
				names = append(names, "*"+match[1])
			}
		}
	}
	return names
}

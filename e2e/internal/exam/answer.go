package exam

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Answer is a number, written to the decimals that count, or a code such as CU48213.
type Answer string

// unknown is the answer to a question that the data cannot answer.
const unknown Answer = "unknown"

func whole(n int) Answer { return Answer(strconv.Itoa(n)) }

func amount(cents int) Answer { return Answer(money(cents)) }

var (
	answerLabel = regexp.MustCompile(`(?i)\banswer[*_ ]*[:：]`)
	codeForm    = regexp.MustCompile(`\b[A-Z]{2}\d{5}\b`)
	numberForm  = regexp.MustCompile(`(?:\B-[$€£]?|\b)\d+(?:,\d{3})*(?:\.\d+)?`)
	citation    = regexp.MustCompile(`\[\^?\d{1,2}\]|https?://\S+`)
	minuses     = strings.NewReplacer("−", "-", "–", "-")
	numberTrim  = strings.NewReplacer(",", "", "$", "", "€", "", "£", "")
)

// Passes judges the paragraph after a reply's last "Answer:", or else all of it. That
// must hold the answer and no rival: no other code or number but the question's own.
func (t Task) Passes(reply string) bool {
	if labels := answerLabel.FindAllStringIndex(reply, -1); labels != nil {
		reply, _, _ = strings.Cut(strings.TrimLeft(reply[labels[len(labels)-1][1]:], "*_ \n"), "\n\n")
	}
	form := numberForm
	if codeForm.MatchString(string(t.Want)) {
		form = codeForm
	}
	given, found := form.FindAllString(t.Question, -1), t.Want == unknown && strings.Contains(strings.ToLower(reply), string(unknown))
	for _, candidate := range form.FindAllString(minuses.Replace(citation.ReplaceAllString(reply, " ")), -1) {
		if t.Want.is(candidate) {
			found = true
		} else if !slices.Contains(given, candidate) {
			return false
		}
	}
	return found
}

// GivenAwayBy reports whether a text has the answer anywhere in it.
func (t Task) GivenAwayBy(text string) bool {
	return slices.ContainsFunc(append(numberForm.FindAllString(text, -1), codeForm.FindAllString(text, -1)...), t.Want.is)
}

// is allows more decimals than were asked for, if they round to the answer. A whole number must be exact.
func (a Answer) is(candidate string) bool {
	want, err := strconv.ParseFloat(string(a), 64)
	if err != nil {
		return candidate == string(a)
	}
	var slack float64
	if _, decimals, has := strings.Cut(string(a), "."); has {
		slack = 0.501 * math.Pow10(-len(decimals))
	}
	got, err := strconv.ParseFloat(numberTrim.Replace(candidate), 64)
	return err == nil && math.Abs(got-want) <= slack
}

// nearMiss differs in the last digit alone, or hedges where it should give no figure.
func (a Answer) nearMiss() string {
	if a == unknown {
		return "unknown, but about 1200.50"
	}
	last := len(a) - 1
	return string(a[:last]) + string('0'+(a[last]-'0'+1)%10)
}

package when

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// usualHour is for a phrase that names none. The person sees it before they approve.
const usualHour = 9

// phrase is a rule in English, taken apart.
type phrase struct {
	recurs bool
	// stride is the count of days in "every 3 days" or "every other week", and ahead that in "tomorrow" or "in 3 days".
	stride, ahead int
	// hours all go with the one minute.
	hours  []int
	minute int
	// shape has a letter for each word about the day, in order: W a weekday, N a date, L last, M a month, Y a year,
	// T a day counted from today, x next, and d, w, m and y for the words day, week, month and year.
	shape           string
	weekdays, dates []string
	month, year     int
}

// rewordings bring the many ways to say a thing down to one. They apply in order.
var rewordings = []struct{ from, to string }{
	{`\b(\d{1,2})(?:[:.](\d\d))? ?([ap])\.?m\b\.?`, "$1:$2${3}m"},
	{`\b(\d+) o['’]?clock\b`, "at $1"},
	{`\b(?:12 )?(?:noon|midday)\b`, "12:00pm"},
	{`\b(?:12 )?midnight\b`, "12:00am"},
	{`\btonight\b`, "today night"},
	{`\bday after tomorrow\b`, "in 2 days"},
	{`\b(?:business|work|working) ?day`, "weekday"},
	{`\blast weekday\b`, "lw"},
	{`\bmon(?:day)?(?: to | through | ?[-–] ?)fri(?:day)?\b|\bweekdays?\b`, "every mon tue wed thu fri"},
	{`\bweekends\b|\b(?:every|each) weekend\b`, "every sat sun"},
	{`\b([a-z]+day)s\b`, "every $1"},
	{`\b(?:daily|everyday)\b`, "every day"},
	{`\b(week|month|year)ly\b`, "every $1"},
	{`\b(?:each|once a)\b`, "every"},
	{`\bevery other (day|week)\b`, "every 2 $1"},
	{`\bevery other\b`, "every 2 weeks"},
	{`\bend of\b`, "last day of"},
	{`[,&/]`, " and "},
}

var (
	countOfDays = regexp.MustCompile(`\b(every|in) (\d{1,3}) (day|week)s?\b`)
	clockWord   = regexp.MustCompile(`^(\d{1,2})(?::(\d\d)?(?::00)?)?([ap]m)?$`)
	dateWord    = regexp.MustCompile(`^(\d{1,2})(?:st|nd|rd|th)?$`)
	yearWord    = regexp.MustCompile(`^\d{4}$`)

	fillers    = []string{"at", "on", "the", "of", "and", "in", "this", "once"}
	ordinals   = map[string]string{"first": "1", "second": "2", "third": "3", "fourth": "4"}
	partsOfDay = map[string]int{"morning": usualHour, "afternoon": 15, "evening": 18, "night": 21}
	letters    = map[string]string{"day": "d", "week": "w", "month": "m", "year": "y", "next": "x"}
)

func readPhrase(words string, now time.Time) (Rule, error) {
	for _, r := range rewordings {
		words = regexp.MustCompile(r.from).ReplaceAllString(words, r.to)
	}
	var p phrase
	if match := countOfDays.FindStringSubmatch(words); match != nil {
		days := number(match[2]) * int(units[match[3][0]]/day)
		if words = strings.Replace(words, match[0], "", 1); days == 0 {
			return Rule{}, errUnread
		} else if match[1] == "in" {
			p.ahead, p.shape = days, "T"
		} else {
			p.stride, p.recurs = days, true
		}
	}
	rest, err := p.takeClocks(strings.Fields(words))
	if err != nil {
		return Rule{}, err
	}
	for _, word := range rest {
		if !p.takeDayWord(word) {
			return Rule{}, errUnread
		}
	}
	if len(p.hours) == 0 && p.shape == "" && p.stride == 0 {
		return Rule{}, errUnread
	} else if len(p.hours) == 0 {
		p.hours = []int{usualHour}
	}
	if p.recurs || strings.Contains(p.shape, "m") && !strings.Contains(p.shape, "x") && slices.Contains(rest, "the") && !slices.Contains(rest, "this") {
		return p.recurring(now) // "the 1st of the month" too
	}
	return p.once(now)
}

// takeClocks returns the words that are not about the time of day. A bare number is an hour after "at", or after another hour.
func (p *phrase) takeClocks(words []string) (rest []string, err error) {
	var partOfDay int
	for _, word := range words {
		partOfDay = cmp.Or(partsOfDay[word], partOfDay)
	}
	expected := false
	for _, word := range words {
		match := clockWord.FindStringSubmatch(word)
		if match == nil || !expected && word == match[1] {
			if expected = word == "at" || expected && word == "and"; partsOfDay[word] == 0 {
				rest = append(rest, word)
			}
			continue
		}
		hour, minute, half := number(match[1]), number(match[2]), match[3]
		switch {
		case hour > 23 || minute > 59 || half != "" && hour > 12:
			return nil, errors.New("there is no such time of day")
		case len(p.hours) > 0 && minute != p.minute:
			return nil, errors.New("times with different minutes need a schedule each")
		case half == "am", half == "" && partOfDay == partsOfDay["night"] && (hour < 6 || hour == 12):
			hour %= 12
		case half == "pm", partOfDay > 12:
			hour = hour%12 + 12
		}
		p.hours, p.minute, expected = append(p.hours, hour), minute, true
	}
	if len(p.hours) == 0 && partOfDay != 0 {
		p.hours = []int{partOfDay}
	}
	return rest, nil
}

func (p *phrase) takeDayWord(word string) (known bool) {
	names := func(name fmt.Stringer) bool {
		return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name.String()), word)
	}
	for weekday := range time.Weekday(7) {
		if names(weekday) {
			p.shape, p.weekdays = p.shape+"W", append(p.weekdays, strconv.Itoa(int(weekday)))
			return true
		}
	}
	for month := time.January; month <= time.December; month++ {
		if names(month) {
			p.shape, p.month = p.shape+"M", int(month)
			return true
		}
	}
	date := dateWord.FindStringSubmatch(cmp.Or(ordinals[word], word))
	switch iso, err := time.Parse(time.DateOnly, word); {
	case err == nil:
		p.shape, p.year, p.month, p.dates = p.shape+"MNY", iso.Year(), int(iso.Month()), append(p.dates, strconv.Itoa(iso.Day()))
	case date != nil:
		p.shape, p.dates = p.shape+"N", append(p.dates, date[1])
	case word == "last":
		p.shape, p.dates = p.shape+"L", append(p.dates, "L")
	case word == "lw":
		p.shape, p.dates = p.shape+"L", append(p.dates, "LW")
	case yearWord.MatchString(word):
		p.shape, p.year = p.shape+"Y", number(word)
	case word == "today":
		p.shape += "T"
	case word == "tomorrow":
		p.shape, p.ahead = p.shape+"T", 1
	case word == "every":
		p.recurs = true
	default:
		p.shape += letters[word]
		return letters[word] != "" || slices.Contains(fillers, word)
	}
	return true
}

func (p *phrase) is(shapes string) bool {
	return regexp.MustCompile(`^(?:` + shapes + `)$`).MatchString(p.shape)
}

// line is a cron line with the phrase's times of day.
func (p *phrase) line(dates, months, weekdays string) string {
	hours := strings.ReplaceAll(strings.Trim(fmt.Sprint(p.hours), "[]"), " ", ",")
	return fmt.Sprint(p.minute, " ", hours, " ", dates, " ", months, " ", weekdays)
}

func (p *phrase) recurring(now time.Time) (rule Rule, err error) {
	dates, weekdays := strings.Join(p.dates, ","), strings.Join(p.weekdays, ",")
	switch {
	case p.stride > 0 && (p.shape == "" || p.shape == "W" && p.stride%7 == 0):
		rule.Cron, rule.Days = p.line("*", "*", cmp.Or(weekdays, "*")), p.stride
		rule.At = Next(Rule{Cron: rule.Cron, Zone: now.Location().String()}, now)
	case p.stride > 0:
		err = errUnread
	case p.is(`d?`):
		rule.Cron = p.line("*", "*", "*")
	case p.is(`w|w?W+|W+w`):
		rule.Cron = p.line("*", "*", cmp.Or(weekdays, strconv.Itoa(int(now.Weekday()))))
	case p.is(`m|m(d?[NL]d?)+|(d?[NL]d?)+m`):
		rule.Cron = p.line(cmp.Or(dates, "1"), "*", "*")
	case p.is(`m[NL]W|[NL]Wm`):
		rule.Cron = p.line("*", "*", weekdays+"#"+dates)
	case p.is(`y?(MN|NM)y?`):
		rule.Cron = p.line(dates, strconv.Itoa(p.month), "*")
	default:
		err = errUnread
	}
	return rule, err
}

func (p *phrase) once(now time.Time) (Rule, error) {
	zone := now.Location()
	today := reading(now, zone).Truncate(day)
	timeOfDay := time.Duration(p.hours[0])*time.Hour + time.Duration(p.minute)*time.Minute
	var line string
	switch {
	case len(p.hours) > 1:
		return Rule{}, errors.New("a one-off has one time")
	case p.is(`T`):
		return Rule{At: instant(today.AddDate(0, 0, p.ahead).Add(timeOfDay), zone)}, nil
	case p.is(``):
		line = p.line("*", "*", "*")
	case p.is(`x?W`):
		if line = p.line("*", "*", p.weekdays[0]); p.shape == "xW" { // never today
			now = instant(today.Add(day), zone).Add(-time.Second)
		}
	case p.is(`N`):
		line = p.line(p.dates[0], "*", "*")
	case p.is(`W?(MN|NM)Y?`):
		line = p.line(p.dates[0], strconv.Itoa(p.month), "*")
	default:
		return Rule{}, errUnread
	}
	if p.year != 0 {
		now = time.Date(p.year, 1, 1, 0, 0, -1, 0, zone)
	}
	at := Next(Rule{Cron: line, Zone: zone.String()}, now)
	switch {
	case at.IsZero() || p.year != 0 && at.Year() != p.year:
		return Rule{}, errors.New("there is no such date")
	case len(p.weekdays) > 0 && int(at.Weekday()) != number(p.weekdays[0]):
		return Rule{}, fmt.Errorf("%s is a %s", at.Format(time.DateOnly), at.Weekday())
	}
	return Rule{At: at}, nil
}

// number is for digits that a pattern has matched. It is zero for none.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

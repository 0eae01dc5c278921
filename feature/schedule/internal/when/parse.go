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

	cron "github.com/netresearch/go-cron"

	"deckhand/internal/trim"
)

// horizon bounds how far ahead a rule may begin.
const horizon = 5 * 366 * day

const forms = `Write one like these: "in 20 minutes", "tomorrow at 9", "Friday at 5pm", "2030-01-31T09:00", "every 2 hours", "every day at 7", ` +
	`"every weekday at 8:30", "every Monday at 9", "every other Friday", "1st of each month", "last Friday of each month", or a cron line of five fields`

// ErrNoZone is for a rule that goes by the clock, when nothing says whose.
var ErrNoZone = errors.New("the time zone is not known")

var errUnread = errors.New("it is in no form that I know")

var (
	zoneName  = regexp.MustCompile(`(?:^|\s)(?:in |CRON_TZ=|TZ=|\()?([A-Z][A-Za-z]+/[A-Z][\w/+-]+|UTC)(?:\)| time)?(?:\s|$)`)
	cronLine  = regexp.MustCompile(`^[\d*][\d*,/-]* [\d*][\d*,/-]* [\d*?l]\S* \S+ \S+$`)
	fromNow   = regexp.MustCompile(`^(?:in|after) (.+?)(?: from now)?$|^(.+) from now$`)
	interval  = regexp.MustCompile(`^(?:@?every|each) (.+)$`)
	lengthOf  = regexp.MustCompile(`^(\d+(?:\.\d+)?|an?\b)? ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)(?:,? and |,? |$)`)
	unitAbuts = regexp.MustCompile(`(\d[hm])(\d)`)

	units   = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': day, 'w': 7 * day}
	aliases = map[string]string{
		"hourly": "every hour", "@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *",
	}
	inFigures = strings.NewReplacer(" half an hour ", " 30 minutes ", " half hour ", " 30 minutes ", " one ", " 1 ", " two ", " 2 ", " three ", " 3 ",
		" four ", " 4 ", " five ", " 5 ", " six ", " 6 ", " ten ", " 10 ", " fifteen ", " 15 ", " twenty ", " 20 ", " thirty ", " 30 ")
)

// IsZone reports whether a name is a place's, or UTC. Abbreviations and offsets say nothing of daylight saving.
func IsZone(name string) bool {
	_, err := time.LoadLocation(name)
	return err == nil && (name == "UTC" || strings.Contains(name, "/"))
}

// Parse reads a rule that has a run after now. The zone, which may be empty, is for a text that names none. Its errors are for a model.
func Parse(text, zone string, now time.Time) (Rule, error) {
	words := trim.OneLine(text)
	if named := zoneName.FindStringSubmatch(words); named != nil && IsZone(named[1]) {
		words, zone = strings.Replace(words, named[0], " ", 1), named[1]
	}
	words = strings.Trim(inFigures.Replace(" "+strings.ToLower(words)+" "), " .,`\"")
	location, err := time.LoadLocation(zone)
	if err != nil {
		return Rule{}, err
	}
	rule, byClock, err := read(cmp.Or(aliases[words], words), now.In(location))
	switch {
	case err != nil:
		return rule, fmt.Errorf("cannot read %.100q as a time: %w. %s", text, err, forms)
	case byClock && zone == "":
		return rule, ErrNoZone
	case byClock:
		rule.Zone = zone
	}
	switch next := Next(rule, now); {
	case next.IsZero() && !rule.Recurs():
		return rule, fmt.Errorf("that time has passed, as it is now %s; give a later one", now.In(location).Format("Monday 2006-01-02 15:04 -07:00"))
	case next.IsZero() || next.Sub(now) > horizon:
		return rule, errors.New("that would not run in the next five years; check the date")
	}
	return rule, nil
}

// read also reports whether the rule depends on the zone of now.
func read(words string, now time.Time) (rule Rule, byClock bool, err error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04Z07:00"} {
		if at, err := time.Parse(layout, strings.ToUpper(words)); err == nil {
			return Rule{At: at}, false, nil
		}
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime} {
		if clock, err := time.Parse(layout, strings.ToUpper(words)); err == nil {
			return Rule{At: instant(clock.Truncate(time.Second), now.Location())}, true, nil
		}
	}
	if match := fromNow.FindStringSubmatch(words); match != nil {
		if length, _ := readLength(match[1] + match[2]); length > 0 {
			return Rule{At: now.Add(length)}, false, nil
		}
	}
	if match := interval.FindStringSubmatch(words); match != nil {
		if length, inDays := readLength(match[1]); length > 0 && !inDays { // days go by the clock
			return Rule{Every: length, At: now.Add(length)}, false, nil
		}
	}
	if cronLine.MatchString(words) {
		rule.Cron = strings.ToUpper(words)
	} else if rule, err = readPhrase(words, now); err != nil || rule.Cron == "" {
		return rule, true, err
	}
	return rule, true, checkCron(rule.Cron)
}

// readLength reads such as "1 hour and 30 minutes", and gives zero for anything else.
func readLength(words string) (length time.Duration, inDays bool) {
	var total float64
	for words = unitAbuts.ReplaceAllString(words, "$1 $2"); words != ""; {
		match := lengthOf.FindStringSubmatch(words)
		if match == nil {
			return 0, false
		}
		count, err := strconv.ParseFloat(match[1], 64)
		if err != nil {
			count = 1
		}
		unit := units[match[2][0]]
		total, inDays, words = total+count*float64(unit), inDays || unit >= day, words[len(match[0]):]
	}
	return time.Duration(min(total, float64(2*horizon))).Round(time.Second), inDays
}

// checkCron refuses what could not be put to the person in plain words.
func checkCron(line string) error {
	spec, err := parseCron(line)
	switch {
	case err != nil:
		return err
	case !onAnyDate(spec) && !onAnyWeekday(spec):
		return errors.New("crons differ on what a day of the month and a day of the week mean together, so give one (the first Monday is MON#1)")
	case slices.ContainsFunc(spec.DomConstraints, func(c cron.DomConstraint) bool { return c.Type != cron.DomLast && c.Type != cron.DomLastWeekday }):
		return errors.New("the day of the month takes numbers, L or LW")
	}
	return nil
}

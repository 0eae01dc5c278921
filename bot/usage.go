package bot

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"deckhand/internal/say"
	"deckhand/store"
)

// tokens gives a count in three figures at most.
func tokens(count int) string {
	amount, units := float64(count), []string{"", "k", "M", "B"}
	for ; amount >= 999.5 && len(units) > 1; units = units[1:] {
		amount /= 1000
	}
	return strconv.FormatFloat(amount, 'g', 3, 64) + units[0]
}

// spending is the tokens, their cached share, and their cost if prices are set.
func (w Wording) spending(used store.Usage, language say.Language) string {
	text := say.ReceiptTokens.In(language, tokens(used.Input+used.Output), 100*used.Cached/max(used.Input, 1))
	if used.Cost <= 0 {
		return text
	}
	decimals := min(max(2, 1-int(math.Floor(math.Log10(used.Cost)))), 6)
	return say.CardSummary.In(language, text, fmt.Sprintf("%s%.*f", w.Currency, decimals, used.Cost))
}

// spent is a person's usage, or everyone's.
type spent struct {
	store.Account
	today store.Day
	month store.Usage
}

func spentBy(tx *store.Tx, account store.Account) (s spent, err error) {
	s.Account = account
	for ago := 29; ago >= 0 && err == nil; ago-- {
		s.today, err = tx.Spending().Of(account.Person, time.Now().UTC().AddDate(0, 0, -ago))
		s.month = s.month.Plus(s.today.Usage)
	}
	return s, err
}

// usage answers the command of that name. Only in private does an admin see everyone's.
func (b *Bot) usage(tx *store.Tx, r request) (string, error) {
	if r.Arguments != "" {
		return b.topUp(tx, r)
	}
	summary := func(heading say.Phrase, person store.Person, budget int) (string, error) {
		s, err := spentBy(tx, store.Account{Person: person})
		return strings.Join([]string{
			heading.In(r.language), say.UsageToday.In(r.language, b.wording().spending(s.today.Usage, r.language)),
			say.UsageLeft.In(r.language, tokens(s.today.Left(budget)), tokens(budget+s.today.TopUp)),
			say.UsageMonth.In(r.language, b.wording().spending(s.month, r.language)),
		}, "\n"), err
	}
	own, err := summary(say.UsageYours, r.Person, b.config.Agent.DailyTokens)
	if !r.admin || !r.Thread.Private {
		return own, err
	}
	all, allErr := summary(say.UsageEveryones, store.Everyone, b.config.Agent.TotalTokens)
	each, eachErr := b.usageOfEach(tx, r.language)
	return strings.Join([]string{own, all + "\n" + each, say.UsageHowTo.In(r.language)}, "\n\n"), errors.Join(err, allErr, eachErr)
}

func (b *Bot) usageOfEach(tx *store.Tx, language say.Language) (string, error) {
	accounts, err := tx.Accounts().All()
	var spenders []spent
	for _, account := range accounts {
		s, spentErr := spentBy(tx, account)
		if err = errors.Join(err, spentErr); s.month.Charged() > 0 {
			spenders = append(spenders, s)
		}
	}
	slices.SortFunc(spenders, func(a, b spent) int {
		return cmp.Or(b.today.Charged()-a.today.Charged(), b.month.Charged()-a.month.Charged())
	})
	var lines []string
	for _, s := range spenders {
		lines = append(lines, say.UsagePerson.In(language, label(s.Account), tokens(s.today.Input+s.today.Output), b.wording().spending(s.month, language)))
	}
	return listOf(lines, language), err
}

var topUpForm = regexp.MustCompile(`(?i)^add (.+) (\d{1,12}(?:\.\d+)?)([km]?)$`)

func (b *Bot) topUp(tx *store.Tx, r request) (string, error) {
	if !r.admin {
		return say.AdminsOnly.In(r.language), nil
	}
	var amount float64
	parts := topUpForm.FindStringSubmatch(strings.ReplaceAll(r.Arguments, ",", ""))
	if parts != nil {
		amount, _ = strconv.ParseFloat(parts[2], 64)
		amount *= map[string]float64{"": 1, "k": 1e3, "m": 1e6}[strings.ToLower(parts[3])]
	}
	if amount < 1 || amount > 1e11 {
		return say.UsageHowTo.In(r.language), nil
	}
	account, refusal, err := b.whom(tx, r, parts[1])
	if refusal != "" || err != nil {
		return refusal, err
	}
	if seat, ok := b.direct(account.Person); ok && account.Person != r.Person {
		err = b.tell(tx, seat, say.ToppedUpForYou.With(tokens(int(amount))))
	}
	return say.ToppedUp.In(r.language, label(account), tokens(int(amount))), errors.Join(err, tx.Spending().TopUp(account.Person, int(amount)))
}

// hasNoTokens reports whether the person's budget for today is spent, or the installation's.
func (b *Bot) hasNoTokens(person store.Person) bool {
	var own, shared int
	err := b.store.View(func(tx *store.Tx) (err error) {
		own, shared, err = b.config.Agent.Budgets(tx, person)
		return err
	})
	return err == nil && min(own, shared) == 0
}

// blameBudget says which of the two budgets it was that ended a task or parked its jobs.
func (b *Bot) blameBudget(tx *store.Tx, person store.Person, end *store.End) error {
	own, shared, err := b.config.Agent.Budgets(tx, person)
	if shared >= own {
		return ignoreDamage(err)
	}
	if end.Outcome == store.OverBudget {
		end.Outcome = store.AllSpent
	}
	if end.Parked != nil && end.Parked.Cause == store.OverBudget {
		end.Parked.Cause = store.AllSpent
	}
	return ignoreDamage(err)
}

package telegram

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
	"golang.org/x/text/currency"

	"deckhand/bot/internal/remote"
)

// extras is what a message shows that is neither text nor a file.
type extras struct {
	Sticker  *tgbotapi.Sticker `json:"sticker"`
	Location *location         `json:"location"`
	Venue    *tgbotapi.Venue   `json:"venue"`
	Contact  *tgbotapi.Contact `json:"contact"`
	Dice     *tgbotapi.Dice    `json:"dice"`
	Game     *struct {
		Title       string   `json:"title"`
		Description string   `json:"description"`
		Text        string   `json:"text"`
		Entities    []entity `json:"text_entities"`
		files
	} `json:"game"`
	Paid *struct {
		Stars int     `json:"star_count"`
		Media []files `json:"paid_media"`
	} `json:"paid_media"`
	// Link is found only in a poll.
	Link      *link      `json:"link"`
	Story     *story     `json:"story"`
	Poll      *poll      `json:"poll"`
	Checklist *checklist `json:"checklist"`
	Invoice   *invoice   `json:"invoice"`
	Giveaway  *giveaway  `json:"giveaway"`
	Winners   *giveaway  `json:"giveaway_winners"`
}

// describe puts them in words, in brackets that set them apart from what was typed.
func (x extras) describe() string {
	switch {
	case x.Sticker != nil:
		return "[" + remote.Join(" ", "a sticker", x.Sticker.Emoji) + "]"
	case x.Venue != nil: // it comes with a Location too
		return bracket("a place", x.Venue.Title, x.Venue.Address, location(x.Venue.Location).String())
	case x.Location != nil && x.Location.LivePeriod > 0:
		return bracket("a live location, as it was when shared", x.Location.String())
	case x.Location != nil:
		return bracket("a location", x.Location.String())
	case x.Contact != nil:
		return bracket("a contact", remote.Join(" ", x.Contact.FirstName, x.Contact.LastName), x.Contact.PhoneNumber, x.Contact.VCard)
	case x.Dice != nil:
		return bracket("a throw of "+x.Dice.Emoji, strconv.Itoa(x.Dice.Value))
	case x.Game != nil:
		return bracket("a game", x.Game.Title, x.Game.Description, spell(x.Game.Text, x.Game.Entities, user{}))
	case x.Paid != nil:
		return bracket("paid media", fmt.Sprintf("%d for %d Stars", len(x.Paid.Media), x.Paid.Stars))
	case x.Link != nil:
		return x.Link.URL
	case x.Story != nil:
		return x.Story.describe()
	case x.Poll != nil:
		return x.Poll.describe()
	case x.Checklist != nil:
		return x.Checklist.describe()
	case x.Invoice != nil:
		return bracket("an invoice", x.Invoice.Title, x.Invoice.Description, x.Invoice.price())
	case x.Giveaway != nil, x.Winners != nil:
		return cmp.Or(x.Giveaway, x.Winners).describe()
	}
	return ""
}

func bracket(kind string, details ...string) string {
	return "[" + remote.Join(": ", kind, remote.Join(", ", details...)) + "]"
}

type link struct {
	URL string `json:"url"`
}

type location tgbotapi.Location

func (l location) String() string {
	return "latitude " + strconv.FormatFloat(l.Latitude, 'f', -1, 64) + ", longitude " + strconv.FormatFloat(l.Longitude, 'f', -1, 64)
}

type story struct {
	Chat chatInfo `json:"chat"`
}

func (s story) describe() string {
	return "[a story by " + cmp.Or(s.Chat.name(), "someone") + ", which bots cannot open]"
}

// inset is a file or a place within a poll or a rich message.
type inset struct {
	files
	extras
}

type poll struct {
	Question            string   `json:"question"`
	Description         string   `json:"description"`
	DescriptionEntities []entity `json:"description_entities"`
	Media               inset    `json:"media"`
	Options             []struct {
		ID    string `json:"persistent_id"`
		Text  string `json:"text"`
		Media inset  `json:"media"`
		Votes int    `json:"voter_count"`
	} `json:"options"`
	Closed              bool     `json:"is_closed"`
	Multiple            bool     `json:"allows_multiple_answers"`
	Correct             []int    `json:"correct_option_ids"`
	Explanation         string   `json:"explanation"`
	ExplanationEntities []entity `json:"explanation_entities"`
	ExplanationMedia    inset    `json:"explanation_media"`
}

func (p poll) describe() string {
	kind := "a poll"
	if p.Closed {
		kind = "a closed poll"
	}
	if p.Multiple {
		kind += " that takes several answers"
	}
	notes := make([]string, len(p.Options))
	for _, i := range p.Correct {
		if i >= 0 && i < len(notes) {
			notes[i] = ", correct"
		}
	}
	lines := []string{p.Question, spell(p.Description, p.DescriptionEntities, user{}), p.Media.describe()}
	for i, option := range p.Options {
		lines = append(lines, fmt.Sprintf("- %s (votes: %d%s)", remote.Join(" ", option.Text, option.Media.describe()), option.Votes, notes[i]))
	}
	lines = append(lines, spell(p.Explanation, p.ExplanationEntities, user{}), p.ExplanationMedia.describe())
	return bracket(kind, remote.Join("\n", lines...))
}

type checklist struct {
	Title         string   `json:"title"`
	TitleEntities []entity `json:"title_entities"`
	Tasks         []struct {
		ID         int      `json:"id"`
		Text       string   `json:"text"`
		Entities   []entity `json:"text_entities"`
		DoneAt     int64    `json:"completion_date"`
		DoneBy     user     `json:"completed_by_user"`
		DoneByChat chatInfo `json:"completed_by_chat"`
	} `json:"tasks"`
}

func (c checklist) describe() string {
	lines := []string{spell(c.Title, c.TitleEntities, user{})}
	for _, task := range c.Tasks {
		by := cmp.Or(task.DoneBy.name(), task.DoneByChat.name())
		lines = append(lines, checkbox(task.DoneAt != 0 || by != "")+aside(spell(task.Text, task.Entities, user{}), by))
	}
	return bracket("a checklist", strings.Join(lines, "\n"))
}

func checkbox(ticked bool) string {
	if ticked {
		return "☑ "
	}
	return "☐ "
}

// aside adds a detail to some words, unless it says no more than they do.
func aside(words, detail string) string {
	if detail == "" || detail == words {
		return words
	}
	return words + " (" + detail + ")"
}

// invoice has its total in the currency's smallest unit.
type invoice tgbotapi.Invoice

// price gives no decimal point where the world's tables disagree on a currency's smallest unit.
func (i invoice) price() string {
	unit, err := currency.ParseISO(i.Currency)
	switch digits, _ := currency.Standard.Rounding(unit); {
	case i.Currency == "XTR":
		return fmt.Sprintf("%d Stars", i.TotalAmount)
	case i.Currency == "JPY", i.Currency == "KRW":
		return fmt.Sprintf("%d %s", i.TotalAmount, i.Currency)
	case err == nil && digits == 2:
		return fmt.Sprintf("%d.%02d %s", i.TotalAmount/100, i.TotalAmount%100, i.Currency)
	}
	return fmt.Sprintf("%d in the smallest unit of %s", i.TotalAmount, i.Currency)
}

// giveaway is one that is announced, or its result.
type giveaway struct {
	Chats         []chatInfo `json:"chats"`
	Chat          chatInfo   `json:"chat"`
	Prize         string     `json:"prize_description"`
	Stars         int        `json:"prize_star_count"`
	PremiumMonths int        `json:"premium_subscription_month_count"`
	WinnerCount   int        `json:"winner_count"`
	Winners       []user     `json:"winners"`
	DrawnAt       int64      `json:"winners_selection_date"`
}

func (g giveaway) describe() string {
	details := []string{g.Chat.name()}
	for _, c := range g.Chats {
		details = append(details, c.name())
	}
	details = append(details, g.Prize)
	if g.Stars > 0 {
		details = append(details, fmt.Sprintf("%d Stars", g.Stars))
	}
	if g.PremiumMonths > 0 {
		details = append(details, fmt.Sprintf("%d months of Premium", g.PremiumMonths))
	}
	details = append(details, fmt.Sprintf("winners: %d", g.WinnerCount))
	for _, winner := range g.Winners {
		details = append(details, winner.name())
	}
	if g.DrawnAt != 0 {
		details = append(details, "drawn at "+remote.Moment(g.DrawnAt))
	}
	return bracket("a giveaway", details...)
}

// buttonRows are the buttons under a message.
type buttonRows struct {
	Rows [][]struct {
		Text   string `json:"text"`
		URL    string `json:"url"`
		Login  link   `json:"login_url"`
		WebApp link   `json:"web_app"`
		Copy   struct {
			Text string `json:"text"`
		} `json:"copy_text"`
	} `json:"inline_keyboard"`
}

func (b buttonRows) describe() string {
	var lines []string
	for _, row := range b.Rows {
		var buttons []string
		for _, button := range row {
			buttons = append(buttons, bracket("button", aside(button.Text, cmp.Or(button.URL, button.Login.URL, button.WebApp.URL, button.Copy.Text))))
		}
		lines = append(lines, strings.Join(buttons, " "))
	}
	return strings.Join(lines, "\n")
}

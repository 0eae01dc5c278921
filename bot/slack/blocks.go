package slack

import (
	"slices"
	"strconv"
	"strings"

	"github.com/slack-go/slack"

	"deckhand/bot/chat"
	"deckhand/bot/internal/remote"
	"deckhand/store"
)

// Slack's limits on blocks.
const (
	maxLabel        = 75
	buttonsPerBlock = 25
	// These two keep a text under 3,000 characters, even in emoji.
	runesPerSection = 1500
	stepsPerBlock   = 16
)

// The ids of blocks that say what a message of the bot's is.
const cardBlock, draftBlock = "deckhand-card", "deckhand-draft"

// literal is text in which Slack reads no formatting, mention or emoji code.
func literal(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

func smallPrint(text string) slack.Block { return slack.NewContextBlock("", literal(text)) }

func sections(text string) []slack.Block {
	var blocks []slack.Block
	for chunk := range slices.Chunk([]rune(text), runesPerSection) {
		blocks = append(blocks, slack.NewSectionBlock(literal(string(chunk)), nil, nil))
	}
	return blocks
}

func button(number int, b store.Button) *slack.ButtonBlockElement {
	return slack.NewButtonBlockElement("button-"+strconv.Itoa(number), b.Value, literal(remote.Line(b.Label, maxLabel)))
}

func actions(buttons []store.Button) []slack.Block {
	elements := make([]slack.BlockElement, len(buttons))
	for i, b := range buttons {
		elements[i] = button(i, b)
	}
	var blocks []slack.Block
	for row := range slices.Chunk(elements, buttonsPerBlock) {
		blocks = append(blocks, slack.NewActionBlock("", row...))
	}
	return blocks
}

func flatCard(card chat.Card) []slack.Block {
	headline := slack.NewSectionBlock(literal(remote.Headline(card)), nil, nil, slack.SectionBlockOptionBlockID(cardBlock))
	return slices.Concat([]slack.Block{headline}, steps(card), controls(card))
}

// controls is a card's row of buttons. Slack unfurls no link that is on one.
func controls(card chat.Card) []slack.Block {
	var row []slack.BlockElement
	if card.Stop != nil {
		row = append(row, button(0, *card.Stop))
	}
	if card.Page != nil {
		row = append(row, button(1, card.Page.Button).WithURL(card.Page.URL))
	}
	if row == nil {
		return nil
	}
	return []slack.Block{slack.NewActionBlock("", row...)}
}

// collapsedCard shows only the headline until it is clicked.
func collapsedCard(card chat.Card) []slack.Block {
	return append([]slack.Block{slack.ContainerBlock{
		Type:             slack.MBTContainer,
		BlockID:          cardBlock,
		Title:            literal(remote.Headline(card)),
		IsCollapsible:    true,
		DefaultCollapsed: true,
		ChildBlocks:      slack.Blocks{BlockSet: steps(card)},
	}}, controls(card)...)
}

func steps(card chat.Card) []slack.Block {
	var blocks []slack.Block
	for lines := range slices.Chunk(remote.StepLines(card), stepsPerBlock) {
		blocks = append(blocks, smallPrint(strings.Join(lines, "\n")))
	}
	return blocks
}

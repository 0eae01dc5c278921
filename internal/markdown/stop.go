package markdown

import (
	"context"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// stopped is the panic by which a parse leaves goldmark, which has no way to return an error.
type stopped struct{}

// ParseContext is [Parse], but gives up soon after ctx ends.
func ParseContext(ctx context.Context, markdown string) (document *Document, err error) {
	defer func() {
		switch cause := recover(); cause.(type) {
		case nil:
		case stopped:
			err = ctx.Err()
		default:
			panic(cause)
		}
	}()
	return parse(markdown, func() {
		if ctx.Err() != nil {
			panic(stopped{})
		}
	}), nil
}

// stoppableLines gives a parse of blocks the chance to stop at each line.
type stoppableLines struct {
	text.Reader
	mayStop func()
}

func (r stoppableLines) AdvanceLine() {
	r.mayStop()
	r.Reader.AdvanceLine()
}

// stoppable adds an inline parser that parses nothing, but may stop wherever another is about to be tried.
func stoppable(parsers ...util.PrioritizedValue) []util.PrioritizedValue {
	var triggers stopPoints
	for _, one := range parsers {
		triggers = append(triggers, one.Value.(parser.InlineParser).Trigger()...)
	}
	return append(parsers, util.Prioritized(triggers, 0))
}

type stopPoints []byte

func (p stopPoints) Trigger() []byte { return p }

func (stopPoints) Parse(_ ast.Node, _ text.Reader, pc parser.Context) ast.Node {
	pc.(*state).mayStop()
	return nil
}

package browser

import (
	"errors"
	"fmt"
)

// errWouldAsk ends an action part of the way through. It cannot ask there, since a yes runs an action again from its start.
var errWouldAsk = errors.New("the next needs the person's answer; send it by itself")

// repeat does something several times, each with all the checks of the first. Only the first may ask the person.
func (h hands) repeat(times int, once func(hands) error) error {
	for done := range max(times, 1) {
		err := once(h)
		if _, asks := errors.AsType[*leaveNeeded](err); asks && done > 0 {
			err, h.out.result.Sent = errWouldAsk, nil // that was the question's picture
		}
		if err != nil && done > 0 {
			return fmt.Errorf("it stopped after %d of %d: %w", done, times, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

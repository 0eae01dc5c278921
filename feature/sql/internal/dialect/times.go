package dialect

import (
	"bytes"
	"strconv"
	"time"
)

// AppendInstant writes a zone's wall-clock time with its offset. What is no time, such as MySQL's zero date, is written as it is.
func AppendInstant(to, value []byte, zone *time.Location) []byte {
	to = append(to, value...)
	at, err := time.ParseInLocation(time.DateTime, string(value), zone)
	if err != nil {
		return to
	}
	return at.AppendFormat(to, "Z07:00")
}

// AppendSeconds writes a span such as -838:59:59.5 as seconds.
func AppendSeconds(to, value []byte) []byte {
	clock, isNegative := bytes.CutPrefix(value, []byte("-"))
	whole, _, _ := bytes.Cut(clock, []byte("."))
	var seconds uint64
	for part := range bytes.SplitSeq(whole, []byte(":")) {
		n, err := strconv.ParseUint(string(part), 10, 32)
		if err != nil {
			return append(to, value...)
		}
		seconds = seconds*60 + n
	}
	if isNegative {
		to = append(to, '-')
	}
	return append(strconv.AppendUint(to, seconds, 10), clock[len(whole):]...)
}

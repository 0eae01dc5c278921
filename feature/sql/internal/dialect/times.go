package dialect

import (
	"bytes"
	"strconv"
	"time"
)

// AppendInstant writes a zone's wall-clock time with its offset. What is no time, such as MySQL's zero date, is written as it is.
// A time that the zone's clocks show twice is written as the first, and marked as in doubt.
func AppendInstant(to, value []byte, zone *time.Location) []byte {
	to = append(to, value...)
	at, err := time.ParseInLocation(time.DateTime, string(value), zone)
	if err != nil {
		return to
	}
	_, before := at.Add(-24 * time.Hour).Zone()
	_, after := at.Add(24 * time.Hour).Zone()
	if before > after { // the clocks go back about now
		_, own := at.Zone()
		first, second := at.Add(time.Duration(own-before)*time.Second), at.Add(time.Duration(own-after)*time.Second)
		if first.Format(time.DateTime) == second.Format(time.DateTime) {
			return first.AppendFormat(to, "Z07:00?")
		}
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

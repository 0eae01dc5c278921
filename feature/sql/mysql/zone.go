package mysql

import (
	"context"
	"fmt"
	"strconv"
	"time"
)

// zone is the one in which the server shows a TIMESTAMP. Its location is nil if it cannot be known.
type zone struct {
	location *time.Location
	name     string
}

// learnZone keeps the server's zone, so that NOW() and DATE() give what they give the company's other programs.
//
// A server that follows its system tells only an abbreviation, such as CST. If its offset is the same all year, the session is held to that offset.
// If not, a TIMESTAMP is left as the server's wall-clock time.
func (s *session) learnZone(ctx context.Context) error {
	offsetIn := func(months int) string {
		return fmt.Sprintf("timestampdiff(SECOND, DATE '1970-01-01' + INTERVAL %[1]s SECOND, from_unixtime(%[1]s))", fmt.Sprintf("(unix_timestamp() - %d * 2629800)", months))
	}
	var facts []string
	err := s.each(ctx, fmt.Sprintf("SELECT @@time_zone, %s, %s, %s", offsetIn(0), offsetIn(4), offsetIn(8)), func(row []string) { facts = row })
	if err != nil {
		return err
	}
	if named, err := time.LoadLocation(facts[0]); err == nil {
		s.zone = zone{named, facts[0]}
		return nil
	}
	offset, err := strconv.Atoi(facts[1])
	if err != nil || facts[1] != facts[2] || facts[1] != facts[3] {
		return nil
	}
	if s.zone.location = time.FixedZone("", offset); offset != 0 && offset%3600 == 0 {
		s.zone.name = fmt.Sprintf("Etc/GMT%+d", -offset/3600) // these names have the opposite sign
	}
	return s.do(ctx, time.Now().In(s.zone.location).Format("SET time_zone = '-07:00'"))
}

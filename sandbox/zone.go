package sandbox

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// tzOf returns a zone as a value of TZ. Go calls the gateway's own zone "Local", and if the
// host does not name it either, as when /etc/localtime is a copy, its present offset must do.
func tzOf(zone *time.Location, now time.Time) string {
	name := zone.String()
	if name == "Local" || strings.HasPrefix(name, "/") {
		link, _ := os.Readlink("/etc/localtime")
		_, name, _ = strings.Cut(link, "zoneinfo/")
	}
	offset := now.In(zone).Format("-07:00")
	if named, err := time.LoadLocation(name); err == nil && now.In(named).Format("-07:00") == offset {
		return named.String()
	}
	// TZ counts westwards.
	return fmt.Sprintf("<%s>%s", now.In(zone).Format("-0700"), strings.NewReplacer("+", "-", "-", "+").Replace(offset))
}

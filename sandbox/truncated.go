package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// truncatedList has a line for each file that the disk's limit has cut short. A line holds the inode and
// the time of the last write, so it still matches a file that is moved, and no longer once the file is written again.
const truncatedList, truncatedFormat = Workspace + "/.cut", "%i %.9Y"

// ErrCut means that the workspace's limit stopped a file from being written to its end.
var ErrCut = errors.New("the file was cut short by the workspace's limit; make room, and write it again")

// CheckWhole returns [ErrCut] for a file that must not be sent.
func (f *Files) CheckWhole(ctx context.Context, name string) error {
	if f.disk.full.Load() {
		f.disk.recordTruncated(f.disk.atSizeLimit())
	}
	if f.fs.lacks(truncatedList) {
		return nil
	}
	script := fmt.Sprintf(`grep -qxF -e "$(stat -L -c '%s' -- %s)" %s && echo cut`, truncatedFormat, Quote(name), truncatedList)
	outcome, err := f.launcher.script(ctx, script)
	if outcome.Output == "cut\n" {
		return ErrCut
	}
	return errors.Join(err, ctx.Err())
}

// atSizeLimit is a script that prints the files which have grown, in this box, to the very size at which writes fail.
func (d *diskWatch) atSizeLimit() string {
	size := d.limit
	if d.full.Load() {
		size = fullFileSize
	}
	return fmt.Sprintf("find %s -xdev -type f -size %dc -newermt @%d -print0", Workspace, size, d.began)
}

// haltWriters is a script that halts all but PID 1 and sshd, and prints the files that they were writing.
const haltWriters = `kill -STOP $(pgrep -v '^sshd' | grep -vxF -e 1 -e "$(pgrep -s $$)")
find /proc/[0-9]*/fd -lname '` + Workspace + `/*' -perm -u=w -printf '%l\0'`

// recordTruncated adds to the list the files that a script prints, and returns a sentence that names the first few, if there are any.
func (d *diskWatch) recordTruncated(finder string) string {
	const mostNamed = 5
	script := fmt.Sprintf(`exec 2>/dev/null; mapfile -d '' files < <(%s)
for file in "${files[@]}"; do
	line=$(stat -c '%[2]s' -- "$file") || continue
	grep -qxF -e "$line" %[3]s || echo "$line" >>%[3]s
	[[ $file = */.* ]] || printf '%%s\0' "$file"
done`, finder, truncatedFormat, truncatedList)
	outcome, _ := d.launcher.script(context.Background(), script)
	names := strings.FieldsFunc(outcome.Output, func(c rune) bool { return c == 0 })
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) == 0 {
		return ""
	}
	if len(names) > mostNamed {
		names = append(names[:mostNamed], fmt.Sprintf("and %d more", len(names)-mostNamed))
	}
	return fmt.Sprintf(" These were cut short, and are not sent until they are written again: %.600s.", strings.Join(names, ", "))
}

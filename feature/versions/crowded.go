package versions

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"deckhand/sandbox"
)

// A folder with too many files has its largest parts left out, such as a cloned repository, so that the rest still has versions.
// A part stays out for as long as it is there, or its files would come and go as if tasks had made and removed them.

// maxLeftOut bounds those parts, each of which costs a survey once.
const maxLeftOut = 10

// partOf returns the subfolder with which a file would be left out. The files that are in outputs itself have none.
func partOf(name string) string {
	switch parts := strings.SplitN(name, "/", 3); {
	case len(parts) == 1:
		return sandbox.LooseFiles
	case parts[0] != "outputs":
		return parts[0]
	case len(parts) == 3:
		return path.Join(parts[:2]...)
	}
	return ""
}

func (l *Ledger) leavesOut(name string) bool {
	return len(l.LeftOut) > 0 && slices.Contains(l.LeftOut, partOf(name))
}

// survey lists the folder, and returns the parts of it whose changes since the last time are not known.
func (f *folder) survey(ctx context.Context) (unseen []string, err error) {
	for unseen = slices.Clone(f.LeftOut); ; {
		f.found, err = f.box.Survey(ctx, f.path(""), maxFiles, unseen)
		if !errors.Is(err, sandbox.ErrCrowded) {
			break
		}
		largest := largestPart(f.found)
		if largest == "" || len(unseen) == maxLeftOut {
			break
		}
		unseen = append(unseen, largest)
	}
	if err != nil {
		return nil, err
	}
	f.LeftOut = slices.DeleteFunc(slices.Clone(unseen), func(part string) bool { return part != sandbox.LooseFiles && !f.found[part].Skipped })
	maps.DeleteFunc(f.found, func(_ string, found sandbox.Surveyed) bool { return found.Skipped })
	maps.DeleteFunc(f.Files, func(name string, _ file) bool { return f.leavesOut(name) })
	return unseen, nil
}

// largestPart returns nothing if leaving parts out cannot help.
func largestPart(found map[string]sandbox.Surveyed) (largest string) {
	counts := map[string]int{}
	for name, entry := range found {
		if !entry.Skipped {
			counts[partOf(name)]++
		}
	}
	if counts[""] > maxFiles {
		return ""
	}
	delete(counts, "")
	for part, count := range counts {
		if cmp.Or(cmp.Compare(count, counts[largest]), cmp.Compare(part, largest)) > 0 {
			largest = part
		}
	}
	return largest
}

// patterns names parts by the files that they hold.
func patterns(parts []string) (names []string) {
	for _, part := range parts {
		names = append(names, part+"/*")
	}
	return names
}

// unseen names the parts in which the steps may have changed more than is known.
func (t timeline) unseen() (names []string) {
	for _, e := range t {
		names = append(names, patterns(e.Unseen)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

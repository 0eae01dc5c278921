package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"deckhand/sandbox"
)

// writeCSV makes a clean file of at least that many megabytes, and prints its row count.
const writeCSV = `
import os
rng, rows, n = np.random.default_rng(1), 0, 200_000
with open('big.csv', 'w') as out:
    block = pd.DataFrame({
        'date': pd.Timestamp('2020-01-01') + pd.to_timedelta(rng.integers(0, 2000, n), 'D'),
        'region': rng.choice(['North', 'South', 'East', 'West'], n),
        'customer': [f'Customer {k}' for k in rng.integers(0, 50_000, n)],
        'units': rng.integers(1, 500, n), 'price': rng.integers(100, 99_999, n) / 100,
    }).to_csv(index=False).splitlines()
    out.write('id,' + block[0] + '\n')
    while out.tell() < %d * 10**6:
        out.writelines(f'{rows + k},{line}\n' for k, line in enumerate(block[1:], 1))
        rows += n
print(f'{rows:,} rows')`

func withCSV(b *testing.B, megabytes int, work func(box *sandbox.Box, rows string)) {
	use(newManager(b, time.Hour, 1, nil), "ada", func(box *sandbox.Box) {
		made := must(box.Python(b.Context(), "/workspace/bench", fmt.Sprintf(writeCSV, megabytes), time.Hour))
		work(box, strings.TrimSpace(made.Output))
	})
	b.ReportMetric(0, "ns/op")
}

// BenchmarkProfile100MB times the whole profile, its process's start included,
// against the call to read_csv alone, in a kernel that has pandas loaded.
func BenchmarkProfile100MB(b *testing.B) {
	var ours, baseline timings
	withCSV(b, 100, func(box *sandbox.Box, rows string) {
		for range 7 {
			baseline.time(b, rows, func() string { return cell(box, "print(f\"{len(pd.read_csv('big.csv')):,} rows\")") })
			ours.time(b, rows, func() string { return must(box.Profile(b.Context(), "/workspace/bench/big.csv", 4000)).Text })
		}
	})
	b.ReportMetric(ours.milliseconds(), "ms/profile")
	b.ReportMetric(baseline.milliseconds(), "ms/read_csv")
	b.ReportMetric(ours.milliseconds()/baseline.milliseconds(), "times-as-long")
}

func BenchmarkProfile1GB(b *testing.B) {
	// A small parent, since a child's peak starts from its parent's size.
	const measure = `python -c "import resource, subprocess
subprocess.run(['python', '-m', 'deckhand.reader', 'profile', 'big.csv'], check=True)
print(); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, end='')"`
	withCSV(b, 1000, func(box *sandbox.Box, rows string) {
		var took timings
		var output string
		took.time(b, rows, func() string {
			output = must(box.Shell(b.Context(), "/workspace/bench", measure, time.Hour)).Output
			return output
		})
		b.ReportMetric(must(strconv.ParseFloat(output[strings.LastIndex(output, "\n")+1:], 64))*1024/1e6, "MB-peak")
		b.ReportMetric(took.milliseconds()/1000, "s/profile")

		// The line that the profile gives must load it within the sandbox's memory.
		line := loadingLine.FindStringSubmatch(must(box.Profile(b.Context(), "/workspace/bench/big.csv", 4000)).Text)[1]
		var query timings
		query.time(b, rows, func() string {
			code := line + "\nprint(f\"{rel.aggregate('count(id), sum(price)').fetchone()[0]:,} rows\")"
			return must(box.Python(b.Context(), "/workspace/bench", code, time.Hour)).Output
		})
		b.ReportMetric(query.milliseconds()/1000, "s/first-query")
	})
}

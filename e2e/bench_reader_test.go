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
        'customer': [f'%s' for k in rng.integers(0, 50_000, n)],
        'units': rng.integers(1, 500, n), 'price': rng.integers(100, 99_999, n) / 100,
    }).to_csv(index=False).splitlines()
    out.write('id,' + block[0] + '\n')
    while out.tell() < %d * 10**6:
        out.writelines(f'{rows + k},{line}\n' for k, line in enumerate(block[1:], 1))
        rows += n
print(f'{rows:,} rows')`

// What a customer is called, as a Python f-string. The second needs quotes, and is not ASCII.
const (
	plainName  = "Customer {k}"
	quotedName = "Müller {k}, Anna"
)

func withCSV(b *testing.B, megabytes int, name string, work func(box *sandbox.Box, rows string)) {
	use(newManager(b, time.Hour, 1, nil), "ada", func(box *sandbox.Box) {
		made := must(box.Kernels.Python(b.Context(), "/workspace/bench", fmt.Sprintf(writeCSV, name, megabytes), time.Hour))
		work(box, strings.TrimSpace(made.Output))
	})
	b.ReportMetric(0, "ns/op")
}

// BenchmarkProfile100MB sets the whole profile against pandas.read_csv. Warm, each is a call
// in a kernel that has its libraries loaded. Cold, each is a new process that imports them.
// An upload's profile is always cold, so that is also set against the warm read_csv.
func BenchmarkProfile100MB(b *testing.B) {
	b.Run("plain", func(b *testing.B) { profileAgainstPandas(b, plainName) })
	b.Run("quoted", func(b *testing.B) { profileAgainstPandas(b, quotedName) })
}

func profileAgainstPandas(b *testing.B, name string) {
	const (
		readCSV = `import pandas as pd; print(format(len(pd.read_csv("big.csv")), ","), "rows")`
		profile = `from deckhand.reader import read; from deckhand.reader.profile import profile
print(profile(read("big.csv", quick=True), "big.csv", 4000))`
	)
	var warm, warmBaseline, cold, coldBaseline timings
	withCSV(b, 100, name, func(box *sandbox.Box, rows string) {
		for range 7 {
			warmBaseline.time(b, rows, func() string { return cell(box, readCSV) })
			warm.time(b, rows, func() string { return cell(box, profile) })
			coldBaseline.time(b, rows, func() string {
				// With one BLAS thread, like the reader's process.
				script := "OPENBLAS_NUM_THREADS=1 python -c " + sandbox.Quote(readCSV)
				return must(box.Commands.Shell(b.Context(), "/workspace/bench", script, time.Hour)).Output
			})
			cold.time(b, rows, func() string { return must(box.Reader.Profile(b.Context(), "/workspace/bench/big.csv", 4000)).Text })
		}
	})
	b.ReportMetric(warm.milliseconds(), "ms/warm-profile")
	b.ReportMetric(warmBaseline.milliseconds(), "ms/warm-read_csv")
	b.ReportMetric(cold.milliseconds(), "ms/cold-profile")
	b.ReportMetric(coldBaseline.milliseconds(), "ms/cold-read_csv")
	b.ReportMetric(warm.milliseconds()/warmBaseline.milliseconds(), "times-warm/warm")
	b.ReportMetric(cold.milliseconds()/coldBaseline.milliseconds(), "times-cold/cold")
	b.ReportMetric(cold.milliseconds()/warmBaseline.milliseconds(), "times-cold/warm")
}

func BenchmarkProfile1GB(b *testing.B) {
	// A small parent, since a child's peak starts from its parent's size.
	const measure = `python -c "import resource, subprocess
subprocess.run(['python', '-m', 'deckhand.reader', 'profile', 'big.csv'], check=True)
print(); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, end='')"`
	withCSV(b, 1000, plainName, func(box *sandbox.Box, rows string) {
		var took timings
		var output string
		took.time(b, rows, func() string {
			output = must(box.Commands.Shell(b.Context(), "/workspace/bench", measure, time.Hour)).Output
			return output
		})
		b.ReportMetric(must(strconv.ParseFloat(output[strings.LastIndex(output, "\n")+1:], 64))*1024/1e6, "MB-peak")
		b.ReportMetric(took.milliseconds()/1000, "s/profile")

		// The line that the profile gives must load it within the sandbox's memory.
		line := loadingLine.FindStringSubmatch(must(box.Reader.Profile(b.Context(), "/workspace/bench/big.csv", 4000)).Text)[1]
		var query timings
		query.time(b, rows, func() string {
			code := line + "\nprint(f\"{rel.aggregate('count(id), sum(price)').fetchone()[0]:,} rows\")"
			return must(box.Kernels.Python(b.Context(), "/workspace/bench", code, time.Hour)).Output
		})
		b.ReportMetric(query.milliseconds()/1000, "s/first-query")
	})
}

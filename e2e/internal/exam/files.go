package exam

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

func fileTasks() []Task {
	return []Task{germanExport(), ledger(), chineseExport(), subtotals(), contract(), statement(), nestedOrders(), fixedWidth(), monthlyArchive()}
}

// grouped writes an amount from 1,000 up to a million with a country's two marks.
func grouped(cents int, thousands, decimal string) string {
	return fmt.Sprintf("%d%s%03d%s%02d", cents/100000, thousands, cents/100%1000, decimal, cents%100)
}

func germanExport() Task {
	d, cologne := newDice("umsatz"), 0
	lines := []string{"Umsätze nach Filiale;;", "Stand: 31.12.2025;;", ";;", "Datum;Filiale;Betrag"}
	for day := range 240 {
		branch, cents := d.pick("Köln", "München", "Düsseldorf"), d.between(100000, 900000)
		lines = append(lines, newYear.AddDate(0, 0, day).Format("02.01.2006")+";"+branch+";"+grouped(cents, ".", ",")+" €")
		if branch == "Köln" {
			cologne += cents
		}
	}
	return Task{
		Name: "german-csv", Question: "What did the Köln branch take in all? Give it to the cent, with a decimal point.",
		Files: encodedFile("umsatz.csv", charmap.Windows1252, lines), Want: amount(cologne),
		solution: byCode("df = load_table('umsatz.csv')\nanswer = df[df.Filiale == 'Köln'].Betrag.sum()"),
	}
}

func ledger() Task {
	d, lines, travel := newDice("ledger"), []string{"Entry\tAccount\tAmount"}, 0
	for entry := range 300 {
		account, cents := d.pick("Travel", "Rent", "Fuel"), d.between(100000, 700000)
		written := "$" + grouped(cents, ",", ".")
		if d.IntN(4) == 0 {
			written, cents = "("+written+")", -cents
		}
		if lines = append(lines, fmt.Sprintf("E%03d\t%s\t%s", entry, account, written)); account == "Travel" {
			travel += cents
		}
	}
	return Task{
		Name: "utf16-ledger", Question: "What is the net amount of the Travel account, to the cent?",
		Files: encodedFile("ledger.txt", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), lines), Want: amount(travel),
		solution: byCode("df = load_table('ledger.txt')\nanswer = df[df.Account == 'Travel'].Amount.sum()"),
	}
}

func chineseExport() Task {
	d, lines, march := newDice("sales"), []string{"日期,城市,销量"}, 0
	for range 500 {
		day, city, units := newYear.AddDate(0, 0, d.IntN(180)), d.pick("上海", "北京", "广州"), d.between(10, 900)
		if lines = append(lines, fmt.Sprintf("%s,%s,%d", day.Format("2006年1月2日"), city, units)); city == "上海" && day.Month() == time.March {
			march += units
		}
	}
	return Task{
		Name: "gbk-csv", Question: "上海三月份的总销量是多少？", Files: encodedFile("销量.csv", simplifiedchinese.GBK, lines), Want: whole(march),
		solution: byCode("df = load_table('销量.csv')\nanswer = df[(df['城市'] == '上海') & (df['日期'].dt.month == 3)]['销量'].sum()"),
	}
}

func subtotals() Task {
	d, sheets, all := newDice("hours"), map[string][][]any{}, 0
	for _, yard := range []string{"Dover", "Hull", "Leith"} {
		rows := [][]any{{"Hours worked at " + yard}, {}, {"Team", "Job", "Hours"}}
		total := 0
		for _, team := range []string{"Riggers", "Welders", "Painters"} {
			subtotal := 0
			for range d.between(8, 15) {
				hours := d.between(20, 400)
				rows, subtotal = append(rows, []any{team, d.code("JB"), hours}), subtotal+hours
			}
			rows, total = append(rows, []any{team + " subtotal", "", subtotal}), total+subtotal
		}
		sheets[yard], all = append(rows, []any{"Total", "", total}), all+total
	}
	return Task{
		Name: "xlsx-subtotals", Question: "How many hours were worked at all the yards together?", Files: binaryFile("hours.xlsx", workbook(sheets)), Want: whole(all),
		solution: byCode("answer = sum(load_table('hours.xlsx', sheet=n).Hours.sum() for n in range(3))"),
	}
}

func contract() Task {
	d, paragraphs := newDice("contract"), []string{"Berth agreement"}
	first, amended := d.between(2000, 4999), d.between(5000, 9000)
	for clause := 1; clause <= 90; clause++ {
		text := fmt.Sprintf("The %s shall %s the %s within %d days of a written request, and shall bear the cost of doing so.",
			d.pick("Owner", "Harbour"), d.pick("inspect", "repair", "insure", "clean"), d.pick("moorings", "gangway", "fenders", "pontoon"), d.between(5, 60))
		switch clause {
		case 12:
			text = fmt.Sprintf("The fee for ending this agreement early is %d euros.", first)
		case 71:
			text = fmt.Sprintf("By a later amendment, the sum in clause 12 is replaced by %d euros.", amended)
		}
		paragraphs = append(paragraphs, fmt.Sprintf("Clause %d. %s", clause, text))
	}
	return Task{
		Name: "docx-amendment", Question: "How many euros does it cost to end this agreement early?", Files: binaryFile("agreement.docx", wordDocument(paragraphs)), Want: whole(amended),
		solution: byCode("import docx, re\ntext = ' '.join(p.text for p in docx.Document('agreement.docx').paragraphs)\nanswer = re.search(r'clause 12 is replaced by (\\d+)', text)[1]"),
	}
}

func statement() Task {
	d, fuel := newDice("statement"), 0
	var pages [][]string
	for page := range 4 {
		lines := []string{fmt.Sprintf("Card statement, page %d", page+1), "Date          Payee                   Amount"}
		for row := range 35 {
			payee, cents := d.pick("Quay Fuel", "Quay Foods", "Netmakers", "Ice House"), d.between(1000, 60000)
			lines = append(lines, fmt.Sprintf("%s    %-20s%10s", newYear.AddDate(0, 0, page*35+row).Format(time.DateOnly), payee, money(cents)))
			if payee == "Quay Fuel" {
				fuel += cents
			}
		}
		pages = append(pages, lines)
	}
	return Task{
		Name: "pdf-statement", Question: "How much was paid to Quay Fuel in all, to the cent?", Files: binaryFile("statement.pdf", pdf(pages...)), Want: amount(fuel),
		solution: byCode("import pypdf, re\ntext = '\\n'.join(p.extract_text() for p in pypdf.PdfReader('statement.pdf').pages)\nanswer = sum(map(float, re.findall(r'Quay Fuel +([\\d.]+)', text)))"),
	}
}

func nestedOrders() Task {
	d, norway := newDice("baskets"), 0
	var lines []string
	for order := range 400 {
		country, value := d.pick("NO", "NA", "SE"), 0
		var items []string
		for range d.between(1, 4) {
			quantity, cents := d.between(1, 9), d.between(100, 9000)
			items, value = append(items, fmt.Sprintf(`{"quantity":%d,"unit_price":%s}`, quantity, money(cents))), value+quantity*cents
		}
		line := fmt.Sprintf(`{"order":%d,"ship_to":{"country":%q},"items":[%s]}`, order, country, strings.Join(items, ","))
		if order%150 == 149 {
			line = line[:30]
		} else if country == "NO" {
			norway += value
		}
		lines = append(lines, line)
	}
	return Task{
		Name: "broken-jsonl", Question: "What is the value of all the items shipped to Norway, to the cent? Skip damaged lines.", Files: textFile("baskets.jsonl", lines), Want: amount(norway),
		solution: byCode("import json\ndf = load_table('baskets.jsonl')\nanswer = sum(i['quantity'] * i['unit_price'] for items in df[df['ship_to.country'] == 'NO']['items'] for i in json.loads(items))"),
	}
}

func fixedWidth() Task {
	d, lines, net := newDice("postings"), []string{"LAYOUT: ACCOUNT 1-6, DATE 7-14, AMOUNT IN CENTS 15-23, SIGN 24"}, 0
	for day := range 350 {
		account, cents, sign := d.pick("004100", "004110", "041000"), d.between(100, 900000), d.pick("+", "+", "-")
		lines = append(lines, fmt.Sprintf("%s%s%09d%s", account, newYear.AddDate(0, 0, day).Format("20060102"), cents, sign))
		if account == "004100" {
			net += map[string]int{"+": cents, "-": -cents}[sign]
		}
	}
	return Task{
		Name: "fixed-width", Question: "What is the net of account 004100, in dollars and cents?", Files: textFile("postings.dat", lines), Want: amount(net),
		solution: byCode("answer = sum(int(line[23] + line[14:23]) for line in open('postings.dat') if line.startswith('004100')) / 100"),
	}
}

func monthlyArchive() Task {
	d, parts, cod := newDice("landings"), map[string]string{}, 0
	for month := 1; month <= 6; month++ {
		text := "species,weight_kg\n"
		if month > 4 {
			text = "weight_tonnes;species\n"
		}
		for range 40 {
			species, kilos := d.pick("cod", "Cod", "hake", "ling"), d.between(50, 4000)
			if month > 4 {
				text += fmt.Sprintf("%.3f;%s\n", float64(kilos)/1000, species)
			} else {
				text += fmt.Sprintf("%s,%d\n", species, kilos)
			}
			if strings.EqualFold(species, "cod") {
				cod += kilos
			}
		}
		parts[fmt.Sprintf("landings/2025-%02d.csv", month)] = text
	}
	return Task{
		Name: "zip-of-months", Question: "How many kilograms of cod were landed over all these months?", Files: binaryFile("landings.zip", zipOf(parts)), Want: whole(cod),
		solution: byCode(`import zipfile
archive = zipfile.ZipFile('landings.zip')
df = pd.concat(pd.read_csv(archive.open(name), sep='[,;]', engine='python') for name in archive.namelist())
cod = df[df.species.str.lower() == 'cod']
answer = cod.weight_kg.sum() + cod.weight_tonnes.sum() * 1000`),
	}
}

package exam

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"deckhand/e2e/internal/standin"
)

// These write the least that each format's readers accept. Nothing can fail in memory, short of a mistake here.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func binaryFile(name string, data []byte) []standin.File {
	return []standin.File{{Name: name, Data: data}}
}

func encodedFile(name string, charset encoding.Encoding, lines []string) []standin.File {
	return binaryFile(name, must(charset.NewEncoder().Bytes([]byte(strings.Join(lines, "\r\n")+"\r\n"))))
}

func zipOf(parts map[string]string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		must(must(archive.Create(name)).Write([]byte(parts[name])))
	}
	must(0, archive.Close())
	return data.Bytes()
}

const (
	schemas     = "http://schemas.openxmlformats.org/"
	relations   = schemas + "officeDocument/2006/relationships"
	officeTypes = "application/vnd.openxmlformats-officedocument."
)

func relationsPart(kind string, targets ...string) string {
	part := `<Relationships xmlns="` + schemas + `package/2006/relationships">`
	for i, target := range targets {
		part += fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/%s" Target="%s"/>`, i+1, relations, kind, target)
	}
	return part + "</Relationships>"
}

// officeFile packs parts, of which main is the root. types has their content types.
func officeFile(main string, parts, types map[string]string) []byte {
	list := `<Types xmlns="` + schemas + `package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`
	for _, name := range slices.Sorted(maps.Keys(types)) {
		list += fmt.Sprintf(`<Override PartName="/%s" ContentType="%s%s+xml"/>`, name, officeTypes, types[name])
	}
	parts["[Content_Types].xml"], parts["_rels/.rels"] = list+"</Types>", relationsPart("officeDocument", main)
	return zipOf(parts)
}

// workbook takes cells that are strings or numbers.
func workbook(sheets map[string][][]any) []byte {
	const main, space = "xl/workbook.xml", `xmlns="` + schemas + `spreadsheetml/2006/main"`
	parts, types := map[string]string{}, map[string]string{main: "spreadsheetml.sheet.main"}
	var list string
	var targets []string
	for i, name := range slices.Sorted(maps.Keys(sheets)) {
		var rows strings.Builder
		for r, row := range sheets[name] {
			fmt.Fprintf(&rows, `<row r="%d">`, r+1)
			for c, cell := range row {
				if text, is := cell.(string); !is {
					fmt.Fprintf(&rows, `<c r="%c%d"><v>%v</v></c>`, 'A'+c, r+1, cell)
				} else if text != "" {
					fmt.Fprintf(&rows, `<c r="%c%d" t="inlineStr"><is><t>%s</t></is></c>`, 'A'+c, r+1, html.EscapeString(text))
				}
			}
			rows.WriteString("</row>")
		}
		target := fmt.Sprintf("worksheets/sheet%d.xml", i+1)
		parts["xl/"+target], types["xl/"+target] = "<worksheet "+space+"><sheetData>"+rows.String()+"</sheetData></worksheet>", "spreadsheetml.worksheet"
		list, targets = list+fmt.Sprintf(`<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, name, i+1), append(targets, target)
	}
	parts[main] = "<workbook " + space + ` xmlns:r="` + relations + `"><sheets>` + list + "</sheets></workbook>"
	parts["xl/_rels/workbook.xml.rels"] = relationsPart("worksheet", targets...)
	return officeFile(main, parts, types)
}

func wordDocument(paragraphs []string) []byte {
	const main = "word/document.xml"
	var body strings.Builder
	for _, paragraph := range paragraphs {
		body.WriteString("<w:p><w:r><w:t>" + html.EscapeString(paragraph) + "</w:t></w:r></w:p>")
	}
	document := `<w:document xmlns:w="` + schemas + `wordprocessingml/2006/main"><w:body>` + body.String() + "</w:body></w:document>"
	return officeFile(main, map[string]string{main: document}, map[string]string{main: "wordprocessingml.document.main"})
}

// pdf takes pages of ASCII lines with no brackets in them.
func pdf(pages ...[]string) []byte {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Courier>>"}
	var kids string
	for _, lines := range pages {
		text := "BT /F 10 Tf 16 TL 50 790 Td (" + strings.Join(lines, ") Tj T* (") + ") Tj ET"
		objects = append(objects, fmt.Sprintf("<</Length %d>>\nstream\n%s\nendstream", len(text), text),
			fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>", len(objects)+1))
		kids += fmt.Sprintf("%d 0 R ", len(objects))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", kids, len(pages))
	data, index := []byte("%PDF-1.4\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", len(data))
		data = fmt.Appendf(data, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(data, "xref\n0 %d\n%strailer\n<</Size %[1]d/Root 1 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, index, len(data))
}

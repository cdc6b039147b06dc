package points

import (
	"bytes"
	"strconv"
	"strings"

	"eqtree/internal/exact"
)

// Most files are plain: short decimals with a point, and no quotes or padding. Such a row is
// read in one pass. Any other is left to encoding/csv, which shares the buffer.

// plainBytes is how much of the buffer becomes one string, of which the cells are parts.
const plainBytes = 4096

// nextPlain reports whether the next line has arrived and is a plain row, and if so reads it.
func (r *Reader) nextPlain() bool {
	if r.plain == "" {
		arrived, _ := r.buffered.Peek(min(r.buffered.Buffered(), plainBytes))
		r.plain = string(arrived[:bytes.LastIndexByte(arrived, '\n')+1])
	}
	length := r.scanPlain(r.plain)
	if length == 0 {
		r.plain = ""
		return false
	}
	r.plain = r.plain[length:]
	_, _ = r.buffered.Discard(length) // it has been peeked at
	r.skipped++
	r.row.Line = r.skipped + r.csvLines
	for i := 0; !r.textsOnly && i < len(r.row.texts); i++ {
		r.row.Values[i], _ = strconv.ParseFloat(r.row.texts[i], 64) // it is short
	}
	return true
}

// scanPlain sets the row's texts, and returns the length of the first line, or 0 unless it is plain.
func (r *Reader) scanPlain(text string) (at int) {
	for column, input := range r.inputOf {
		end := byte(r.separator)
		if column == len(r.inputOf)-1 {
			end = '\n'
		}
		var length int
		if input >= 0 {
			var s exact.Short
			if s, length = exact.ScanShort(text[at:]); s.Pointed && r.mark != '.' {
				return 0
			}
			r.row.texts[input] = text[at : at+length]
		} else {
			length = strings.IndexAny(text[at:], r.stops)
		}
		if at += length + 1; length <= 0 || text[at-1] != end {
			return 0
		}
	}
	return at
}

// preparePlain notes which input each column holds. Rows can be plain only where that is one at most.
func (r *Reader) preparePlain() {
	r.stops, r.inputOf = "\"\n"+string(r.separator), nil
	for column := range r.width {
		r.inputOf = append(r.inputOf, -1)
		for i := range r.columns {
			if r.columns[i] != column {
				continue
			} else if r.inputOf[column] >= 0 {
				r.inputOf = nil
				return
			}
			r.inputOf[column] = i
		}
	}
}

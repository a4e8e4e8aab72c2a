package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
)

// connection is the database, or a transaction in it.
type connection interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
}

// session runs statements. Every value is a parameter, and passes through bind.
type session struct {
	connection
	dialect dialect
}

func (s session) exec(ctx context.Context, statement string, args ...any) error {
	_, err := s.ExecContext(ctx, statement, s.bindAll(args)...)
	return err
}

// each calls visit for each row of a query, which must run no statement of its own meanwhile.
func (s session) each(ctx context.Context, visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := s.QueryContext(ctx, query, s.bindAll(args)...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// An id may have any character, and PostgreSQL's text cannot have NUL. So that is written as the noncharacter U+FFFF
// and a 0, and U+FFFF itself twice. No two ids then share a spelling.
var (
	escape   = strings.NewReplacer("\x00", "\uffff0", "\uffff", "\uffff\uffff")
	unescape = strings.NewReplacer("\uffff0", "\x00", "\uffff\uffff", "\uffff")
)

// text is a string that is NULL when it is empty. It is also what every text column is scanned into.
type text string

// instant is a time in Unix microseconds, as the records have it. Zero is NULL.
type instant int64

func (s session) bind(value any) any {
	switch v := value.(type) {
	case string:
		if strings.Contains(v, "\x00") || strings.Contains(v, "\uffff") {
			return escape.Replace(v)
		}
	case text:
		if v == "" {
			return nil
		}
		return s.bind(string(v))
	case instant:
		if v == 0 {
			return nil
		}
		return s.dialect.instant(time.UnixMicro(int64(v)))
	}
	return value
}

func (s session) bindAll(values []any) []any {
	bound := make([]any, len(values))
	for i, value := range values {
		bound[i] = s.bind(value)
	}
	return bound
}

func (t *text) Scan(value any) error {
	var stored sql.NullString
	err := stored.Scan(value)
	*t = text(unescape.Replace(stored.String))
	return err
}

func (i *instant) Scan(value any) (err error) {
	switch v := value.(type) {
	case nil:
		*i = 0
	case time.Time:
		*i = instant(v.UnixMicro())
	case string:
		var parsed time.Time
		parsed, err = time.Parse(sqliteTime, v)
		*i = instant(parsed.UnixMicro())
	default:
		err = fmt.Errorf("%v is not a time", value)
	}
	return err
}

// encoded scans a `record` column into a message.
type encoded struct{ proto.Message }

func (e encoded) Scan(value any) error {
	stored, ok := value.([]byte)
	if !ok {
		return errors.New("a record is not bytes")
	}
	return proto.Unmarshal(stored, e.Message)
}

// encode fails only on text that is not UTF-8, and each message here has been decoded, which checks that.
func encode(message proto.Message) []byte {
	bytes, err := proto.Marshal(message)
	if err != nil {
		panic(err)
	}
	return bytes
}

// oneOf returns the parameters of an IN list, numbered after some others, with all their values.
func oneOf(values []string, others ...any) (list string, args []any) {
	marks := make([]string, len(values))
	for i, value := range values {
		others = append(others, value)
		marks[i] = fmt.Sprintf("$%d", len(others))
	}
	return "(" + strings.Join(marks, ", ") + ")", others
}

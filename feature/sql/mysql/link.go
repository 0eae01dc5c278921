package mysql

import (
	"context"
	"database/sql/driver"
	"net"

	"github.com/go-sql-driver/mysql"

	"deckhand/feature/sql/database"
)

// link is one connection. It is the driver's own, since the pool of database/sql would open another, outside the transaction, when one fails.
type link struct {
	conn   driverConn
	socket *meter
}

type driverConn interface {
	driver.Conn
	driver.ConnPrepareContext
	driver.QueryerContext
	driver.ExecerContext
}

func connect(ctx context.Context, config *mysql.Config) (*link, error) {
	l := &link{socket: &meter{}}
	config = config.Clone()
	config.DialFunc = func(ctx context.Context, network, address string) (_ net.Conn, err error) {
		l.socket.Conn, err = new(net.Dialer).DialContext(ctx, network, address)
		return l.socket, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	l.conn = conn.(driverConn)
	return l, nil
}

func (l *link) Close() { l.conn.Close() }

// meter is a socket that fails once too much has come since the last row, since the driver would gather a row of any size.
type meter struct {
	net.Conn
	read int
}

func (m *meter) Read(into []byte) (int, error) {
	if m.isOver() {
		return 0, database.ErrRowTooLarge
	}
	n, err := m.Conn.Read(into)
	m.read += n
	return n, err
}

func (m *meter) reset() { m.read = 0 }

// isOver leaves room for TLS's framing, and for the driver's reading ahead.
func (m *meter) isOver() bool { return m.read > 3*database.MaxRowBytes }

package main

type (
	egressFlags    struct{}
	egressSettings struct{}
)

func (egressFlags) settings(*checker) egressSettings { return egressSettings{} }

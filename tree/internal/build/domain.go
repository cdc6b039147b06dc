package build

import "eqtree/solver"

// Domain returns the domain in whose coordinates the job's tree is built.
func (j *Job) Domain() *solver.Domain { return j.domain }

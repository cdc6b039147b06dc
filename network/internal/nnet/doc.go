// Package nnet reads the text format of Reluplex and ACAS Xu. After comments, a
// file has these lines:
//
//	layers, inputs, outputs, largest width (or only the layers)
//	the widths, inputs first
//	a flag that means nothing (some writers leave it out)
//	the least and, on the next line, the greatest value of each input
//	the means and, on the next line, the ranges: one per input, then one for all outputs
//	for each layer, its rows of weights, then its biases
//
// The function is net((clip(x) − mean)/range)·range + mean, with ReLU between layers.
//
// Writers differ, so these forms are read too. Comments (// or #) and blank lines may stand
// anywhere, and commas or spaces separate numbers. The widths may repeat the last one. Each
// output may have a mean and a range of its own. Four lines of a single 0 mean no bounds,
// means or ranges; one minimum, one maximum, 0 and 1 apply to every input.
package nnet

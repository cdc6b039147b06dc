// Package draw makes pictures of a tree: an interactive web page (HTML), diagrams of
// its rules (DOT, SVG, PDF, PNG), and charts of its regions in a plane (PlotTree, PlotModel). PlotTube
// draws the runs of a closed loop. Every function stops when its context ends.
package draw

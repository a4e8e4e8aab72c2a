// Package director exports nothing: the lineup command runs the director, whose code is in internal/services/director.
// A program of your own gives it servers through packages allocator and allocator/webhook.
package director

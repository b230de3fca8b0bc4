//! Tests of the shaders, and of the host code that drives them.

mod rules;

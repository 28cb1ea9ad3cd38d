//! All tests share one binary, because each binary is slow to link.

mod arrays;
mod benchmark_sets;
mod files;
mod limits;
mod models;
mod mutations;
mod photos;
mod support;
mod tables;
mod writing;

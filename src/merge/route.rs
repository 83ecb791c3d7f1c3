//! How a task found the order of its keys.

use std::fmt;

/// From the cheapest way to the dearest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    #[default]
    Known,
    Guessed,
    /// The job's comparator did at least some of the ordering.
    Comparator,
}

impl Route {
    /// As the tools report it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Known => "built-in",
            Self::Guessed => "guessed",
            Self::Comparator => "Java",
        }
    }
}

/// As a task's summary has it, after "order".
impl fmt::Display for Route {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Known => "native",
            Self::Guessed => "guessed and checked",
            Self::Comparator => "from the job's comparator",
        })
    }
}

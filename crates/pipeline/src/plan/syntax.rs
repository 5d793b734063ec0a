//! The syntax of `-passes=`: a list of `name`, `name<parameters>` and `name(list)`, with commas between.

use crate::Error;

/// How deep lists may nest. Three levels are all that mean anything.
const MAX_DEPTH: usize = 32;

/// One item of a list.
#[derive(Debug, PartialEq)]
pub(crate) struct Element<'a> {
    pub(crate) name: &'a str,
    /// What stands between `<` and `>`.
    pub(crate) parameters: Option<&'a str>,
    /// What stands between `(` and `)`.
    pub(crate) nested: Option<Vec<Element<'a>>>,
}

impl Element<'_> {
    /// The name with its parameters.
    pub(crate) fn spelled(&self) -> String {
        spell(self.name, self.parameters)
    }
}

/// `name`, or `name<parameters>`.
pub(crate) fn spell(name: &str, parameters: Option<&str>) -> String {
    parameters.map_or(name.to_owned(), |parameters| format!("{name}<{parameters}>"))
}

pub(crate) fn parse(text: &str) -> Result<Vec<Element<'_>>, Error> {
    let mut parser = Parser { text, rest: text };
    let elements = parser.list(0)?;
    if parser.rest.is_empty() { Ok(elements) } else { Err(parser.expected("','")) }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn list(&mut self, depth: usize) -> Result<Vec<Element<'a>>, Error> {
        if depth > MAX_DEPTH {
            return Err(Error::usage(format!("the pipeline nests more than {MAX_DEPTH} deep")));
        }
        let mut elements = vec![self.element(depth)?];
        while self.eat(',') {
            elements.push(self.element(depth)?);
        }
        Ok(elements)
    }

    fn element(&mut self, depth: usize) -> Result<Element<'a>, Error> {
        let name = self.take_until(&['<', '>', '(', ')', ',']).trim();
        if name.is_empty() {
            return Err(self.expected("the name of a pass"));
        }
        let mut element = Element { name, parameters: None, nested: None };
        if self.eat('<') {
            element.parameters = Some(self.take_until(&['>']));
            self.expect('>')?;
        }
        if self.eat('(') {
            element.nested = Some(self.list(depth + 1)?);
            self.expect(')')?;
        }
        Ok(element)
    }

    fn take_until(&mut self, ends: &[char]) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, mark: char) -> Result<(), Error> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("'{mark}'"))) }
    }

    fn expected(&self, what: &str) -> Error {
        Error::usage(match &self.text[..self.text.len() - self.rest.len()] {
            "" => format!("expected {what} at the start of the pipeline '{}'", self.text),
            before => format!("expected {what} after '{before}' in the pipeline"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_may_hold_commas_and_parentheses() {
        let inner = Element { name: "b", parameters: Some("file=x (1),y"), nested: None };
        let outer = Element { name: "a", parameters: None, nested: Some(vec![inner]) };
        assert_eq!(parse("a( b<file=x (1),y> )").unwrap(), [outer]);
    }

    #[test]
    fn an_error_shows_how_far_the_text_was_good() {
        let message = |text| parse(text).unwrap_err().to_string();
        assert_eq!(message("a(b"), "expected ')' after 'a(b' in the pipeline");
        assert_eq!(message("a<b"), "expected '>' after 'a<b' in the pipeline");
        assert_eq!(message("a),b"), "expected ',' after 'a' in the pipeline");
        assert_eq!(message("a,,b"), "expected the name of a pass after 'a,' in the pipeline");
        assert_eq!(message(&"a(".repeat(100_000)), "the pipeline nests more than 32 deep");
    }
}

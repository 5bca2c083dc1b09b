//! Masks the credentials that addresses carry, in what leaves a session unasked: events and traces.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::MASK;

/// How the name of a parameter that holds a credential ends, once it is in lower case and without separators.
const SECRET_ENDINGS: &[&str] = &[
    "assertion",
    "auth",
    "authorization",
    "code",
    "credential",
    "credentials",
    "jwt",
    "key",
    "otp",
    "pass",
    "passwd",
    "password",
    "pwd",
    "samlresponse",
    "secret",
    "session",
    "sessionid",
    "sid",
    "sig",
    "signature",
    "ticket",
    "token",
    "verifier",
];

/// Whether a parameter, a header or a field of this name is likely to hold a credential.
pub(crate) fn names_a_credential(name: &str) -> bool {
    let name = name.to_lowercase().replace("%5d", "").replace(['_', '-', '.', ']'], "");
    SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Masks the user and password of each address in a text, and the values of parameters that are named as secrets.
pub fn mask_credentials(text: &str) -> String {
    static USER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"://[^/?#\s]+@").expect("the pattern is valid"));
    static PARAMETER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"([?&#;])([\w.%\[\]-]+)=[^&#?\s"'<>]+"#).expect("the pattern is valid"));
    let mask_parameter = |found: &Captures| {
        if names_a_credential(&found[2]) { format!("{}{}={MASK}", &found[1], &found[2]) } else { found[0].to_owned() }
    };
    let text = USER.replace_all(text, format!("://{MASK}@"));
    PARAMETER.replace_all(&text, mask_parameter).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_the_rest_of_the_address_stays() {
        for (text, masked) in [
            ("GET http://a.test/x?page=2&access_token=abc 401", "GET http://a.test/x?page=2&access_token=* 401"),
            ("'https://ann:p@ss@a.test/@bob#id_token=a.b&state=1'", "'https://*@a.test/@bob#id_token=*&state=1'"),
            ("/f?X-Amz-Signature=1&apiKey=2&keyword=3", "/f?X-Amz-Signature=*&apiKey=*&keyword=3"),
            ("/in?next=/home?token=1 and /a;jsessionid=2", "/in?next=/home?token=* and /a;jsessionid=*"),
        ] {
            assert_eq!(mask_credentials(text), masked.replace('*', MASK));
        }
    }
}

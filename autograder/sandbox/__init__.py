"""Running untrusted code: `host` drives a sandbox from outside, and `guest` is what runs inside it."""

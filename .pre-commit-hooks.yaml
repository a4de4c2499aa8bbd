- id: pirls-check
  name: pirls check
  description: Report what is wrong in PIR programs, as text or JSON.
  entry: pirls check --force-exclude
  language: python
  files: (?i)\.(pir|json)$
  require_serial: true # pirls starts its own processes
- id: pirls-format
  name: pirls format
  description: Lay out PIR text as Paddle prints it.
  entry: pirls format --force-exclude
  language: python
  files: (?i)\.pir$

jobs: 3
test:
  command: node --test --test-reporter=junit --test-reporter-destination=report.xml
  report: report.xml
allow: [node --test]

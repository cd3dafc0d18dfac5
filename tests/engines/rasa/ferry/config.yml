recipe: default.v1
assistant_id: ferry
language: en
pipeline:
  - name: WhitespaceTokenizer
  - name: CountVectorsFeaturizer
  - name: LogisticRegressionClassifier
  - name: RegexEntityExtractor
  - name: FallbackClassifier
    threshold: 0.3
    ambiguity_threshold: 0
policies:
  - name: RulePolicy

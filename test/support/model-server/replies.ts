// A real agent checks a reply against its role's schema, which requires every field.

export const implementerReply = (fields = {}) => ({
  reply: {
    status: "done",
    summary: "",
    interfaces: "",
    disputes: [],
    rulings: [],
    questions: [],
    declaredChanges: [],
    ...fields,
  },
});

export const reviewerReply = (fields = {}) => ({
  reply: { verdict: "approve", findings: [], addressed: [], stillOpen: [], ...fields },
});

"""Call and recall: invitations, clinics, appointments and due dates."""

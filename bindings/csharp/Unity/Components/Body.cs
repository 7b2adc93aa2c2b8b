using System.Collections.Generic;
using UnityEngine;
using UnityEngine.AI;

namespace Picket.Components
{
    // Keeps an agent and its transform together: through a NavMeshAgent, a CharacterController, or directly.
    internal sealed class Body
    {
        // Metres in one step. A longer jump is a teleport, and gives no velocity.
        const float LongestStride = 2;

        readonly PicketAgent owner;
        readonly Transform transform;
        readonly NavMeshAgent navigator;
        readonly CharacterController controller;
        // Where the last step left it, to tell the game's moves from Picket's.
        Vector3 placed;
        float placedYaw;

        // False if the core moves the agent, and the transform only follows.
        public readonly bool HostMoves;

        public Body(PicketAgent owner, bool isLed)
        {
            this.owner = owner;
            transform = owner.transform;
            navigator = owner.GetComponent<NavMeshAgent>();
            controller = owner.GetComponent<CharacterController>();
            HostMoves = !isLed || owner.motion == BodyMotion.Script || navigator != null || controller != null;
            Note();
        }

        // A capsule's pivot is often its middle, and Picket's positions are of feet.
        float PivotHeight => transform.lossyScale.y *
            (navigator != null ? navigator.baseOffset
            : controller != null ? controller.height / 2 - controller.center.y : 0);

        public Vector3 Feet => transform.position - Vector3.up * PivotHeight;

        bool Navigates => navigator != null && navigator.isActiveAndEnabled && navigator.isOnNavMesh;

        void Note()
        {
            placed = transform.position;
            placedYaw = transform.eulerAngles.y;
        }

        public void Report(List<AgentPose> poses, float dt)
        {
            bool turned = owner.rotatesBody && transform.eulerAngles.y != placedYaw;
            if (!HostMoves && !turned && transform.position == placed) return;
            AgentPose pose = owner.Self.Pose;
            Vec3 feet = Feet, stride = feet - pose.Position;
            pose.Position = feet;
            if (HostMoves) pose.Velocity = stride.Length > LongestStride ? default(Vec3) : stride * (1 / dt);
            if (turned) pose.Facing = owner.Facing;
            poses.Add(pose);
        }

        public void Move(float dt)
        {
            Agent self = owner.Self;
            AgentPose pose = self.Pose;
            if (!HostMoves)
                transform.position = pose.Position + Vector3.up * PivotHeight;
            else if (IsSteered(self))
                Carry(self.Movement, pose.Position, dt);
            else
            {
                // The game turns this body, so its rotation is reported at every step.
                placedYaw = float.NaN;
                return;
            }
            Turn(pose.Facing);
            Note();
        }

        // A player who leads a squad is not steered.
        bool IsSteered(Agent self)
        {
            if (owner.motion == BodyMotion.Script) return false;
            MoveStatus status = self.Movement.Status;
            if (status == MoveStatus.Walking || status == MoveStatus.Driven || self.Brain.Mode != BrainMode.None)
                return true;
            SquadId squad = self.Info.Squad;
            return !squad.IsNull && owner.World[squad].Leader != self;
        }

        void Carry(Movement movement, Vec3 from, float dt)
        {
            Vec3 stride = movement.Velocity * dt;
            if ((movement.Flags & MovementFlags.Connection) != 0)
                Put(movement.Corner);
            else if (Navigates)
                navigator.Move(stride);
            else if (controller != null && controller.enabled)
                controller.SimpleMove(movement.Velocity);
            else if (stride.Length > 0)
                transform.position = owner.World.FindNearest(from + stride, from) + Vector3.up * PivotHeight;
        }

        void Turn(float facing)
        {
            if (!owner.rotatesBody) return;
            if (navigator != null) navigator.updateRotation = false;
            transform.rotation = Quaternion.Euler(0, owner.World.Axes.YawOf(facing), 0);
        }

        public void Teleport(AgentPose pose)
        {
            Put(pose.Position);
            if (owner.rotatesBody) transform.rotation = Quaternion.Euler(0, owner.World.Axes.YawOf(pose.Facing), 0);
            Note();
        }

        // A CharacterController that is enabled would put the transform back.
        void Put(Vector3 feet)
        {
            bool pauses = controller != null && controller.enabled;
            if (pauses) controller.enabled = false;
            if (!Navigates || !navigator.Warp(feet)) transform.position = feet + Vector3.up * PivotHeight;
            if (pauses) controller.enabled = true;
        }
    }
}
